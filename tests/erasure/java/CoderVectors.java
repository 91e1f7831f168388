import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;
import org.apache.hadoop.hdfs.protocol.SystemErasureCodingPolicies;
import org.apache.hadoop.io.erasurecode.CodecUtil;
import org.apache.hadoop.io.erasurecode.ErasureCoderOptions;

/**
 * Encodes one random stripe with each built-in policy. In the given directory, "ID.name" gets the
 * policy's name, and "ID.INDEX" each cell.
 */
public final class CoderVectors {
  /** Longer than the widest vector instruction, and no multiple of it. */
  private static final int CELL_SIZE = 1021;

  public static void main(String[] args) throws Exception {
    Random random = new Random(1);
    for (ErasureCodingPolicy policy : SystemErasureCodingPolicies.getPolicies()) {
      int data = policy.getNumDataUnits();
      int parity = policy.getNumParityUnits();
      byte[][] cells = new byte[data + parity][CELL_SIZE];
      Arrays.stream(cells, 0, data).forEach(random::nextBytes);
      CodecUtil.createRawEncoder(
              new Configuration(), policy.getCodecName(), new ErasureCoderOptions(data, parity))
          .encode(Arrays.copyOf(cells, data), Arrays.copyOfRange(cells, data, cells.length));
      Files.writeString(Path.of(args[0], policy.getId() + ".name"), policy.getName());
      for (int index = 0; index < cells.length; index++) {
        Files.write(Path.of(args[0], policy.getId() + "." + index), cells[index]);
      }
    }
  }
}
