import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.common.HdfsServerConstants.StartupOption;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/**
 * Runs a Hadoop daemon's own main method: {@code Launcher CLASS [ARGUMENT...]}.
 *
 * <p>With -Dhowdah.format=true it formats the NameNode first, which saves starting a second JVM.
 * With -Dhowdah.tethered=true it ends when standard input does, that is, with its starter.
 */
public final class Launcher {
  public static void main(String[] args) throws Exception {
    if (Boolean.getBoolean("howdah.tethered")) {
      Thread tether = new Thread(Launcher::haltAtEndOfInput, "tether");
      tether.setDaemon(true);
      tether.start();
    }
    FileSystem.enableSymlinks(); // Hadoop ships with links off, but a client may still meet one.
    if (Boolean.getBoolean("howdah.format")) {
      DefaultMetricsSystem.setMiniClusterMode(true); // Both steps register the same metrics.
      StartupOption.FORMAT.setClusterId("howdah"); // Nameservices that share DataNodes must agree.
      NameNode.format(new HdfsConfiguration());
    }
    Object arguments = Arrays.copyOfRange(args, 1, args.length);
    Class.forName(args[0]).getMethod("main", String[].class).invoke(null, arguments);
  }

  private static void haltAtEndOfInput() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      e.printStackTrace();
    }
    Runtime.getRuntime().halt(0);
  }
}
