import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Jobs through Spark, as bench/warm.py describes: {@code SparkJobs SCHEMA NULL}. Its settings come
 * as system properties.
 */
public final class SparkJobs {
  /** RFC 4180, with values left as they are. */
  private static final Map<String, String> CSV =
      Map.of(
          "escape", "\"",
          "multiLine", "true",
          "ignoreLeadingWhiteSpace", "false",
          "ignoreTrailingWhiteSpace", "false");

  private static final String TIMESTAMP = "yyyy-MM-dd HH:mm:ss";

  private final SparkSession spark = SparkSession.builder().getOrCreate();
  private final String typed;
  /** As text, it does no more work than howdah does. */
  private final String untyped;

  private final String nullText;

  private SparkJobs(String schema, String nullText) {
    this.typed = schema.replace(":timestamp", ":timestamp_ntz").replace(':', ' ');
    this.untyped = schema.replaceAll(":\\w+(\\(.*?\\))?", " string");
    this.nullText = nullText;
  }

  public static void main(String[] args) throws IOException {
    SparkJobs jobs = new SparkJobs(args[0], args[1]);
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try {
      for (String line; (line = requests.readLine()) != null; ) {
        String[] job = line.split("\t", -1);
        long start = System.nanoTime();
        jobs.perform(job[0], job[1], job[2], job[3]);
        System.out.println((System.nanoTime() - start) / 1e9 + " 0");
      }
    } catch (Exception e) {
      e.printStackTrace();
    }
    System.exit(0); // Spark's threads would keep the process alive.
  }

  private void perform(String kind, String url, String source, String target) {
    switch (kind) {
      case "load_text" -> writeCsv(readCsv("file:" + source, untyped, nullText), url + target);
      case "load_parquet" -> readCsv("file:" + source, typed, nullText).write().parquet(url + target);
      case "extract_text" -> writeCsv(readCsv(url + source, untyped, ""), "file:" + target);
      case "extract_parquet" -> writeCsv(spark.read().parquet(url + source), "file:" + target);
      default -> throw new IllegalArgumentException(kind);
    }
  }

  private Dataset<Row> readCsv(String path, String schema, String nullValue) {
    return spark
        .read()
        .options(CSV)
        .option("nullValue", nullValue)
        .option("timestampNTZFormat", TIMESTAMP)
        .schema(schema)
        .csv(path);
  }

  private static void writeCsv(Dataset<Row> rows, String path) {
    rows.write().options(CSV).option("timestampNTZFormat", TIMESTAMP).csv(path);
  }
}
