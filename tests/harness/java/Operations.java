import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileChecksum;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.Options.ChecksumOpt;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.SafeModeAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;
import org.apache.hadoop.hdfs.protocol.HdfsConstants;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.hdfs.tools.NNHAServiceTarget;
import org.apache.hadoop.hdfs.tools.DFSAdmin;
import org.apache.hadoop.io.erasurecode.ECSchema;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenIdentifier;
import org.apache.hadoop.util.DataChecksum;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** One request to the oracle. Each public method is an operation; oracle.py documents them. */
public final class Operations {
  private static final Configuration CONF = new HdfsConfiguration();
  private static final Map<Long, FSDataOutputStream> STREAMS = new HashMap<>();
  private static long lastStream = 0;

  static {
    FileSystem.enableSymlinks();
    // A restarted NameNode is back soon, and a dead one should be left at once.
    CONF.setInt("dfs.client.failover.sleep.base.millis", 50);
    CONF.setInt("dfs.client.failover.sleep.max.millis", 1000);
    CONF.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 10);
    CONF.setInt("dfs.client.block.write.locateFollowingBlock.retries", 15);
    CONF.setInt("ipc.client.rpc-timeout.ms", 60_000);
    // Through an observer, it must see at once what howdah wrote.
    CONF.setInt("dfs.client.failover.observer.auto-msync-period.federated", 0);
    // Whom the HA protocol expects at the other end, as in `hdfs haadmin`.
    CONF.set("hadoop.security.service.user.name.key", "${dfs.namenode.kerberos.principal}");
  }

  private final JsonObject request;
  private final DistributedFileSystem fs;

  Operations(JsonObject request) throws IOException {
    this.request = request;
    URI server = has("server") ? URI.create(text("server")) : FileSystem.getDefaultUri(CONF);
    this.fs = (DistributedFileSystem) FileSystem.get(server, CONF);
  }

  // Configuration.

  public String setting() {
    Configuration conf = new HdfsConfiguration(false);
    for (String file : texts("files")) {
      conf.addResource(new Path(file));
    }
    return conf.getTrimmed(text("key"));
  }

  // Content.

  public long open() throws IOException {
    STREAMS.put(++lastStream, flag("append") ? fs.append(path()) : create(path()));
    return lastStream;
  }

  public void send() throws IOException {
    FSDataOutputStream stream = STREAMS.get(number("stream"));
    stream.write(Base64.getDecoder().decode(text("data")));
    if (flag("flush")) {
      stream.hflush();
    }
  }

  public void close() throws IOException {
    STREAMS.remove(number("stream")).close();
  }

  public String read() throws IOException {
    try (InputStream in = fs.open(path())) {
      in.skipNBytes(number("offset", 0));
      byte[] bytes = in.readNBytes((int) number("length", Integer.MAX_VALUE));
      return Base64.getEncoder().encodeToString(bytes);
    }
  }

  public String sha256() throws Exception {
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    try (InputStream in = fs.open(path())) {
      in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  public void createFiles() throws Exception {
    byte[] data = Base64.getDecoder().decode(text("data"));
    List<Callable<Void>> tasks = new ArrayList<>();
    for (String name : texts("paths")) {
      tasks.add(
          () -> {
            try (OutputStream out = create(literal(name))) {
              out.write(data);
            }
            return null;
          });
    }
    ExecutorService pool = Executors.newFixedThreadPool(16);
    try {
      for (Future<Void> task : pool.invokeAll(tasks)) {
        task.get();
      }
    } finally {
      pool.shutdown();
    }
  }

  public void concat() throws IOException {
    fs.concat(path(), texts("sources").stream().map(Operations::literal).toArray(Path[]::new));
  }

  public Map<String, String> checksum() throws IOException {
    FileChecksum sum = fs.getFileChecksum(path());
    return Map.of(
        "algorithm", sum.getAlgorithmName(), "hex", HexFormat.of().formatHex(sum.getBytes()));
  }

  public List<Map<String, Object>> blocks() throws IOException {
    List<Map<String, Object>> blocks = new ArrayList<>();
    for (LocatedBlock block :
        fs.getClient().getLocatedBlocks(text("path"), 0, Long.MAX_VALUE).getLocatedBlocks()) {
      blocks.add(
          Map.of(
              "name", block.getBlock().getBlockName(),
              "generation", block.getBlock().getGenerationStamp(),
              "offset", block.getStartOffset(),
              "length", block.getBlockSize(),
              "ports", ports(block.getLocations())));
    }
    return blocks;
  }

  public boolean isClosed() throws IOException {
    return fs.isFileClosed(path());
  }

  public boolean recoverLease() throws IOException {
    return fs.recoverLease(path());
  }

  // Names and attributes.

  public Map<String, Object> stat() throws IOException {
    return describe(fs.getFileLinkStatus(path()));
  }

  public List<Map<String, Object>> list() throws IOException {
    List<Map<String, Object>> entries = new ArrayList<>();
    listInto(entries, path());
    return entries;
  }

  public void mkdirs() throws IOException {
    fs.mkdirs(path());
  }

  public void allowSnapshots() throws IOException {
    fs.allowSnapshot(path());
  }

  public boolean delete() throws IOException {
    return fs.delete(path(), true);
  }

  public void rename() throws IOException {
    fs.rename(path(), literal(text("target")), Rename.NONE);
  }

  public void symlink() throws IOException {
    fs.createSymlink(literal(text("target")), path(), true);
  }

  public void setTimes() throws IOException {
    fs.setTimes(path(), number("modified"), number("accessed"));
  }

  public void setPermission() throws IOException {
    fs.setPermission(path(), new FsPermission((short) number("mode")));
  }

  public void setOwner() throws IOException {
    fs.setOwner(path(), text("owner"), text("group"));
  }

  public void setQuota() throws IOException {
    fs.setQuota(
        path(),
        number("names", HdfsConstants.QUOTA_DONT_SET),
        number("space", HdfsConstants.QUOTA_DONT_SET));
  }

  public void setErasureCoding() throws IOException {
    String[] parts = text("policy").toLowerCase().split("-(?=\\d)|k$");
    ECSchema schema =
        new ECSchema(parts[0], Integer.parseInt(parts[1]), Integer.parseInt(parts[2]));
    int cellSize = Integer.parseInt(parts[3]) * 1024;
    fs.addErasureCodingPolicies(
        new ErasureCodingPolicy[] {new ErasureCodingPolicy(schema, cellSize)});
    fs.enableErasureCodingPolicy(text("policy"));
    fs.setErasureCodingPolicy(path(), text("policy"));
  }

  // Delegation tokens.

  public void createKey() throws Exception {
    KeyProvider keys = fs.getKeyProvider();
    if (keys.getKeys().contains(text("name"))) {
      keys.rollNewVersion(text("name"));
      return;
    }
    // The KMS cannot make up a key for every cipher that it can keep one for.
    int bits = request.get("bits").getAsInt();
    byte[] material = new byte[bits / 8];
    new SecureRandom().nextBytes(material);
    KeyProvider.Options options = KeyProvider.options(CONF).setCipher(text("cipher"));
    keys.createKey(text("name"), material, options.setBitLength(bits));
  }

  public void createZone() throws IOException {
    fs.createEncryptionZone(path(), text("key"));
    fs.provisionEZTrash(path(), new FsPermission((short) 01777));
  }

  public void fetchToken() throws IOException {
    Credentials credentials = new Credentials();
    fs.addDelegationTokens(text("renewer"), credentials);
    Credentials.SerializedFormat format = Credentials.SerializedFormat.valueOf(text("format"));
    credentials.writeTokenStorageFile(new Path("file", null, text("file")), CONF, format);
  }

  public void cancelTokens() throws Exception {
    for (Token<?> token : tokensInFile()) {
      token.cancel(CONF);
    }
  }

  public List<Map<String, Object>> readTokens() throws IOException {
    List<Map<String, Object>> tokens = new ArrayList<>();
    for (Token<?> token : tokensInFile()) {
      var identifier = (AbstractDelegationTokenIdentifier) token.decodeIdentifier();
      tokens.add(
          Map.of(
              "kind", token.getKind().toString(),
              "service", token.getService().toString(),
              "owner", identifier.getOwner().toString(),
              "renewer", identifier.getRenewer().toString(),
              "real_user", identifier.getRealUser().toString(),
              "sequence", identifier.getSequenceNumber(),
              "issued", identifier.getIssueDate(),
              "max_date", identifier.getMaxDate(),
              "encoded", token.encodeToUrlString()));
    }
    return tokens;
  }

  // The cluster.

  public boolean safeMode() throws IOException {
    return fs.setSafeMode(SafeModeAction.valueOf(text("action")));
  }

  public int usableDataNodes() throws IOException {
    int count = 0;
    for (DatanodeInfo node : fs.getDataNodeStats(HdfsConstants.DatanodeReportType.LIVE)) {
      // A node has no capacity, and gets no blocks, until its first heartbeat.
      if (node.getCapacity() > 0 && node.getLastUpdate() >= number("since")) {
        count++;
      }
    }
    return fs.setSafeMode(SafeModeAction.GET, false) ? 0 : count;
  }

  public String haState() throws IOException {
    HAServiceProtocol node =
        new NNHAServiceTarget(CONF, text("nameservice"), text("namenode")).getProxy(CONF, 30_000);
    StateChangeRequestInfo byUser = new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER);
    try {
      switch (text("become")) {
        case "active" -> node.transitionToActive(byUser);
        case "standby" -> node.transitionToStandby(byUser);
        case "observer" -> node.transitionToObserver(byUser);
        default -> {}
      }
      return node.getServiceStatus().getState().toString();
    } finally {
      RPC.stopProxy(node);
    }
  }

  public Map<String, Object> shell() throws Exception {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    PrintStream log = System.err;
    ByteArrayOutputStream errors = has("apart") ? new ByteArrayOutputStream() : output;
    System.setOut(new PrintStream(output, true, StandardCharsets.UTF_8));
    System.setErr(new PrintStream(errors, true, StandardCharsets.UTF_8));
    try {
      String[] arguments = texts("arguments").toArray(String[]::new);
      Tool tool = has("admin") ? new DFSAdmin() : new FsShell();
      return Map.of(
          "status", ToolRunner.run(new Configuration(CONF), tool, arguments),
          "output", output.toString(StandardCharsets.UTF_8),
          "errors", errors.toString(StandardCharsets.UTF_8));
    } finally {
      System.setOut(log);
      System.setErr(log);
    }
  }

  private FSDataOutputStream create(Path path) throws IOException {
    ChecksumOpt checksum =
        new ChecksumOpt(
            DataChecksum.Type.valueOf(has("checksum") ? text("checksum") : "DEFAULT"),
            (int) number("chunk_size", -1));
    return fs.create(
        path,
        FsPermission.getFileDefault(),
        EnumSet.of(CreateFlag.CREATE, CreateFlag.OVERWRITE),
        65536,
        (short) number("replication", fs.getDefaultReplication(path)),
        number("block_size", fs.getDefaultBlockSize(path)),
        null,
        checksum);
  }

  private Iterable<? extends Token<?>> tokensInFile() throws IOException {
    return Credentials.readTokenStorageFile(new File(text("file")), CONF).getAllTokens();
  }

  private void listInto(List<Map<String, Object>> entries, Path directory) throws IOException {
    for (FileStatus status : fs.listStatus(directory)) {
      entries.add(describe(status));
      if (status.isDirectory() && flag("recursive")) {
        listInto(entries, status.getPath());
      }
    }
  }

  private static Map<String, Object> describe(FileStatus status) {
    return Map.of(
        "path", status.getPath().toUri().getPath(),
        "type", status.isSymlink() ? "link" : status.isDirectory() ? "directory" : "file",
        "size", status.getLen(),
        "owner", status.getOwner(),
        "group", status.getGroup(),
        "mode", status.getPermission().toShort(),
        "replication", status.getReplication(),
        "block_size", status.getBlockSize(),
        "modified", status.getModificationTime(),
        "accessed", status.getAccessTime());
  }

  private static List<Integer> ports(DatanodeInfo[] nodes) {
    return List.of(nodes).stream().map(DatanodeInfo::getXferPort).toList();
  }

  /** A path that is not parsed as a URI. */
  private static Path literal(String path) {
    return new Path(null, null, path);
  }

  private Path path() {
    return literal(text("path"));
  }

  private boolean has(String key) {
    return request.has(key) && !request.get(key).isJsonNull();
  }

  private boolean flag(String key) {
    return has(key) && request.get(key).getAsBoolean();
  }

  private String text(String key) {
    return has(key) ? request.get(key).getAsString() : null;
  }

  private List<String> texts(String key) {
    return List.of(new Gson().fromJson(request.get(key), String[].class));
  }

  private long number(String key) {
    return request.get(key).getAsLong();
  }

  private long number(String key, long fallback) {
    return has(key) ? number(key) : fallback;
  }
}
