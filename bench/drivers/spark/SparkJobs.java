import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.SequenceFileInputFormat;
import org.apache.hadoop.mapred.SequenceFileOutputFormat;
import org.apache.hadoop.mapred.TextInputFormat;
import org.apache.hadoop.mapred.TextOutputFormat;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Jobs through Spark, as bench/warm.py describes: {@code SparkJobs SCHEMA NULL TABLE}. Its settings come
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
  private final String table;

  private SparkJobs(String schema, String nullText, String table) {
    this.typed = schema.replace(":timestamp", ":timestamp_ntz").replace(':', ' ');
    this.untyped = schema.replaceAll(":\\w+(\\(.*?\\))?", " string");
    this.nullText = nullText;
    this.table = table;
  }

  public static void main(String[] args) throws IOException {
    SparkJobs jobs = new SparkJobs(args[0], args[1], args[2]);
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
      case "from_database" -> fromDatabase(source, url + target);
      case "to_database" -> toDatabase(url + source, target);
      case "extract_form" -> extractLines(form(url), "file:" + source, "file:" + target);
      case "load_form" -> loadLines(form(url), "file:" + source, "file:" + target);
      default -> throw new IllegalArgumentException(kind);
    }
  }

  private static Map<String, String> form(String query) {
    Map<String, String> form = new HashMap<>();
    for (String pair : query.split("&")) {
      form.put(pair.split("=")[0], pair.split("=")[1]);
    }
    return form;
  }

  /** Lines pass without being parsed, which is Spark's quickest way and less than howdah does. */
  private void extractLines(Map<String, String> form, String source, String target) {
    if (form.get("file_format").equals("text")) {
      spark.read().text(source).write().text(target);
      return;
    }
    // Of a key and a value, TextOutputFormat leaves out the one that is a NullWritable.
    records(source, SequenceFileInputFormat.class, NullWritable.class)
        .saveAsHadoopFile(target, NullWritable.class, Text.class, TextOutputFormat.class);
  }

  private void loadLines(Map<String, String> form, String source, String target) {
    String codec = form.get("compress");
    if (form.get("file_format").equals("text")) {
      spark.read().text(source).write().option("compression", codec).text(target);
      return;
    }
    var conf = new JobConf(spark.sparkContext().hadoopConfiguration());
    if (!codec.equals("none")) {
      SequenceFileOutputFormat.setOutputCompressorClass(
          conf, new CompressionCodecFactory(conf).getCodecClassByName(codec));
      conf.set(
          "mapreduce.output.fileoutputformat.compress.type",
          form.get("sequence_compression").toUpperCase());
    }
    records(source, TextInputFormat.class, LongWritable.class)
        .saveAsHadoopFile(
            target, LongWritable.class, Text.class, SequenceFileOutputFormat.class, conf);
  }

  @SuppressWarnings({"rawtypes", "unchecked"})
  private JavaPairRDD<?, ?> records(String path, Class format, Class key) {
    var conf = new JobConf(spark.sparkContext().hadoopConfiguration());
    // Reading an RDD insists on this class for local files.
    conf.set("fs.file.impl", "org.apache.hadoop.fs.LocalFileSystem");
    conf.setBoolean("fs.file.impl.disable.cache", true);
    FileInputFormat.setInputPaths(conf, path);
    return new JavaSparkContext(spark.sparkContext()).hadoopRDD(conf, format, key, Text.class);
  }

  /** One range of ids for each core. */
  private void fromDatabase(String database, String path) {
    Row top = read(database).option("query", "SELECT max(id) FROM " + table).load().first();
    Dataset<Row> rows =
        read(database)
            .option("dbtable", table)
            .option("partitionColumn", "id")
            .option("lowerBound", 1)
            .option("upperBound", top.getLong(0))
            .option("numPartitions", Runtime.getRuntime().availableProcessors())
            .load();
    writeCsv(rows, path);
  }

  private void toDatabase(String path, String database) {
    String schema = read(database).option("dbtable", table).load().schema().toDDL();
    readCsv(path, schema, "")
        .write()
        .format("jdbc")
        .options(jdbc(database))
        .option("dbtable", table)
        .mode("append")
        .save();
  }

  private DataFrameReader read(String database) {
    return spark.read().format("jdbc").options(jdbc(database));
  }

  private static Map<String, String> jdbc(String database) {
    URI uri = URI.create(database);
    return Map.of(
        "url", "jdbc:postgresql://" + uri.getHost() + ":" + uri.getPort() + uri.getPath(),
        "user", uri.getUserInfo(),
        "fetchsize", "10000",
        "batchsize", "10000",
        "reWriteBatchedInserts", "true",
        "preferTimestampNTZ", "true");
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
