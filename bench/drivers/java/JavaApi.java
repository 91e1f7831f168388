import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.PartialListing;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * Jobs through Hadoop's FileSystem API; bench/warm.py gives the protocol. After Hadoop's -D options
 * come the glob to delete, the number of threads for small files, and "plain" or "batched".
 */
public final class JavaApi {
  private static final int BATCH_LIMIT = 100; // dfs.batched.ls.limit
  private static final int RANDOM_READ_SIZE = 64 << 10;
  private static final ThreadLocal<byte[]> BUFFER = ThreadLocal.withInitial(() -> new byte[1 << 20]);

  private static String glob;
  private static ExecutorService pool;
  private static boolean batched;

  private final FileSystem fs;

  private JavaApi(FileSystem fs) {
    this.fs = fs;
  }

  public static void main(String[] args) {
    try {
      serve(args);
    } catch (Exception error) {
      error.printStackTrace();
    }
    Runtime.getRuntime().halt(0); // The pool's threads would keep it alive.
  }

  private static void serve(String[] args) throws Exception {
    Configuration conf = new Configuration();
    String[] own = new GenericOptionsParser(conf, args).getRemainingArgs();
    glob = own[0];
    pool = Executors.newFixedThreadPool(Integer.parseInt(own[1]));
    batched = own[2].equals("batched");
    BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in));
    for (String line = jobs.readLine(); line != null; line = jobs.readLine()) {
      String[] job = line.split("\t", -1);
      JavaApi api = new JavaApi(FileSystem.get(URI.create(job[1]), conf));
      long start = System.nanoTime();
      long count = api.perform(job[0], job[2], job[3]);
      System.out.println((System.nanoTime() - start) / 1e9 + " " + count);
    }
  }

  private long perform(String kind, String source, String target) throws Exception {
    return switch (kind) {
      case "walk" -> batched ? walkInBatches(new Path(source), null) : walk(new Path(source));
      case "filter" -> walkInBatches(new Path(source), Pattern.compile(target).matcher(""));
      case "random_reads" -> readRanges(new Path(source), target.split(","));
      case "delete" -> delete(new Path(source, glob));
      case "read" -> copy(fs.open(new Path(source)), OutputStream.nullOutputStream());
      case "get" -> get(new Path(source), new File(target));
      case "put" -> put(new File(source), new Path(target));
      case "get_files" -> getFiles(new Path(source), new File(target));
      case "put_files" -> putFiles(new File(source), new Path(target));
      case "messages" -> writeMessages(new File(source), new Path(target));
      default -> throw new IllegalArgumentException("unknown job " + kind);
    };
  }

  /** Not listFiles(path, true), which also fetches every file's block locations. */
  private long walk(Path directory) throws IOException {
    long files = 0;
    for (FileStatus entry : fs.listStatus(directory)) {
      files += entry.isDirectory() ? walk(entry.getPath()) : 1;
    }
    return files;
  }

  /** Counts the files whose name `filter` matches, or all if it is null. */
  private long walkInBatches(Path root, Matcher filter) throws IOException {
    long files = 0;
    List<Path> directories = new ArrayList<>(List.of(root));
    for (int done = 0; done < directories.size(); ) {
      int end = Math.min(done + BATCH_LIMIT, directories.size());
      RemoteIterator<PartialListing<FileStatus>> listings =
          ((DistributedFileSystem) fs)
              .batchedListStatusIterator(List.copyOf(directories.subList(done, end)));
      while (listings.hasNext()) {
        for (FileStatus entry : listings.next().get()) {
          if (entry.isDirectory()) {
            directories.add(entry.getPath());
          } else if (filter == null || filter.reset(entry.getPath().getName()).matches()) {
            files++;
          }
        }
      }
      done = end;
    }
    return files;
  }

  private long readRanges(Path source, String[] offsets) throws IOException {
    byte[] buffer = BUFFER.get();
    long sum = 0;
    try (FSDataInputStream in = fs.open(source)) {
      for (String offset : offsets) {
        in.readFully(Long.parseLong(offset), buffer, 0, RANDOM_READ_SIZE);
        sum += RANDOM_READ_SIZE + Byte.toUnsignedInt(buffer[0]);
      }
    }
    return sum;
  }

  private long delete(Path pattern) throws IOException {
    long deleted = 0;
    for (FileStatus entry : fs.globStatus(pattern)) {
      deleted += fs.delete(entry.getPath(), false) ? 1 : 0;
    }
    return deleted;
  }

  private long get(Path source, File target) throws IOException {
    return copy(fs.open(source), new FileOutputStream(target));
  }

  private long put(File source, Path target) throws IOException {
    return copy(new FileInputStream(source), fs.create(target, false));
  }

  private long getFiles(Path source, File target) throws Exception {
    target.mkdir();
    List<Future<Long>> copies = new ArrayList<>();
    for (FileStatus entry : fs.listStatus(source)) {
      Path path = entry.getPath();
      copies.add(pool.submit(() -> get(path, new File(target, path.getName()))));
    }
    return total(copies);
  }

  private long putFiles(File source, Path target) throws Exception {
    List<Future<Long>> copies = new ArrayList<>();
    for (File file : source.listFiles()) {
      copies.add(pool.submit(() -> put(file, new Path(target, file.getName()))));
    }
    return total(copies);
  }

  /** One loop over open streams, which are never synced. */
  private long writeMessages(File source, Path target) throws IOException {
    Map<String, OutputStream> streams = new HashMap<>();
    long count = 0;
    try (JsonParser json = new JsonFactory().createParser(source)) {
      for (; json.nextToken() != null; count++) {
        String sensor = null;
        String body = null;
        for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
          String value = json.nextTextValue();
          if (key.equals("sensor")) {
            sensor = value;
          } else if (key.equals("body")) {
            body = value;
          }
        }
        OutputStream stream = streams.get(sensor);
        if (stream == null) {
          stream = new BufferedOutputStream(fs.create(new Path(target, sensor), false), 1 << 16);
          streams.put(sensor, stream);
        }
        stream.write(body.getBytes(StandardCharsets.UTF_8));
        stream.write('\n');
      }
    }
    for (OutputStream stream : streams.values()) {
      stream.close();
    }
    return count;
  }

  private static long total(List<Future<Long>> copies) throws Exception {
    long bytes = 0;
    for (Future<Long> copy : copies) {
      bytes += copy.get();
    }
    return bytes;
  }

  private static long copy(InputStream in, OutputStream out) throws IOException {
    byte[] buffer = BUFFER.get();
    long total = 0;
    try (in;
        out) {
      for (int size = in.read(buffer); size >= 0; size = in.read(buffer)) {
        out.write(buffer, 0, size);
        total += size;
      }
    }
    return total;
  }
}
