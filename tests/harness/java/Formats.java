import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableFactories;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.io.compress.SplitCompressionInputStream;
import org.apache.hadoop.io.compress.SplittableCompressionCodec.READ_MODE;

/** The oracle's operations on local files, with Hadoop's codecs; formats.py documents them. */
public final class Formats {
  private static final Configuration CONF = new Configuration();
  private static final CompressionCodecFactory CODECS = new CompressionCodecFactory(CONF);

  private final JsonObject request;
  private final FileSystem fs = FileSystem.getLocal(CONF).getRaw();
  private final Path path;

  Formats(JsonObject request) throws IOException {
    this.request = request;
    this.path = new Path("file", null, text("path"));
  }

  public void compress() throws IOException {
    byte[] data = Files.readAllBytes(Paths.get(text("plain")));
    int step = number("step");
    try (OutputStream out = CODECS.getCodec(path).createOutputStream(fs.create(path))) {
      for (int at = 0; at < data.length; at += step) {
        out.write(data, at, Math.min(step, data.length - at));
      }
    }
  }

  public void decompress() throws IOException {
    CompressionCodec codec = CODECS.getCodec(path);
    // This mode is how Hadoop 2 reads a whole bzip2 file.
    try (InputStream in =
        codec instanceof BZip2Codec bzip2
            ? bzip2.createInputStream(fs.open(path), null, 0, size(), READ_MODE.CONTINUOUS)
            : codec.createInputStream(fs.open(path))) {
      Files.write(Paths.get(text("plain")), in.readAllBytes());
    }
  }

  public void decompressSplits() throws IOException {
    BZip2Codec codec = (BZip2Codec) CODECS.getCodec(path);
    try (OutputStream out =
        new BufferedOutputStream(Files.newOutputStream(Paths.get(text("plain"))))) {
      for (long start = 0; start < size(); start += number("step")) {
        long end = Math.min(start + number("step"), size());
        try (FSDataInputStream file = fs.open(path);
            SplitCompressionInputStream in =
                codec.createInputStream(file, null, start, end, READ_MODE.BYBLOCK)) {
          if (start > 0) {
            copyLine(in, new ByteArrayOutputStream());
          }
          while (in.getPos() <= end && copyLine(in, out)) {}
        }
      }
    }
  }

  public void writeSequence() throws Exception {
    Writable key = make(Class.forName("org.apache.hadoop.io." + text("key")));
    Writable value = make(Class.forName("org.apache.hadoop.io." + text("value")));
    SequenceFile.Metadata metadata = new SequenceFile.Metadata();
    metadata.set(new Text("made by"), new Text("the oracle"));
    try (FSDataOutputStream out = fs.create(path);
        SequenceFile.Writer writer =
            SequenceFile.createWriter(
                CONF,
                SequenceFile.Writer.stream(out),
                SequenceFile.Writer.keyClass(key.getClass()),
                SequenceFile.Writer.valueClass(value.getClass()),
                SequenceFile.Writer.metadata(metadata),
                SequenceFile.Writer.compression(
                    SequenceFile.CompressionType.valueOf(text("kind")),
                    CODECS.getCodecByName(text("codec"))))) {
      for (String row : new Gson().fromJson(request.get("rows"), String[].class)) {
        for (Writable half : List.of(key, value)) {
          if (half instanceof Text text) {
            text.set(row);
          }
        }
        writer.append(key, value);
      }
    }
  }

  public List<String> readSequence() throws IOException {
    List<String> rows = new ArrayList<>();
    for (long start = 0; start < size(); start += number("step")) {
      try (SequenceFile.Reader in =
          new SequenceFile.Reader(CONF, SequenceFile.Reader.file(path))) {
        Writable key = make(in.getKeyClass());
        Writable value = make(in.getValueClass());
        if (start == 0) {
          rows.add(key.getClass().getSimpleName() + " " + in.getCompressionType());
        } else {
          in.sync(start);
        }
        long at = in.getPosition();
        while (in.next(key, value) && !(at >= start + number("step") && in.syncSeen())) {
          rows.add((key instanceof Text ? key : value).toString());
          at = in.getPosition();
        }
      }
    }
    return rows;
  }

  private static Writable make(Class<?> type) {
    return type == NullWritable.class
        ? NullWritable.get()
        : WritableFactories.newInstance(type.asSubclass(Writable.class));
  }

  private static boolean copyLine(InputStream in, OutputStream out) throws IOException {
    for (int next = in.read(); next >= 0; next = in.read()) {
      out.write(next);
      if (next == '\n') {
        return true;
      }
    }
    return false;
  }

  private long size() throws IOException {
    return fs.getFileStatus(path).getLen();
  }

  private String text(String key) {
    return request.get(key).getAsString();
  }

  private int number(String key) {
    return request.get(key).getAsInt();
  }
}
