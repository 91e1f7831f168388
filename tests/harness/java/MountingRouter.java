import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.security.token.delegation.DelegationTokenIdentifier;
import org.apache.hadoop.hdfs.server.federation.router.Router;
import org.apache.hadoop.hdfs.server.federation.store.records.MountTable;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenSecretManager;

/**
 * A router that needs no ZooKeeper and no administrator. Its mount point is the setting
 * howdah.router.mount: the path, the nameservice, and the path there.
 */
public final class MountingRouter {
  public static void main(String[] args) {
    try {
      Configuration conf = new HdfsConfiguration();
      Router router = new Router();
      router.init(conf);
      router.start();
      String[] mount = conf.getStrings("howdah.router.mount");
      MountTable entry = MountTable.newInstance(mount[0], Map.of(mount[1], mount[2]));
      router.getStateStore().getDriver().put(entry, true, false);
      Thread.currentThread().join();
    } catch (Throwable e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  /** Delegation tokens that are kept in memory. */
  public static final class Tokens
      extends AbstractDelegationTokenSecretManager<DelegationTokenIdentifier> {
    private static final long DAY = 86_400_000;

    public Tokens(Configuration conf) throws IOException {
      super(DAY, DAY, DAY, DAY);
      startThreads();
    }

    @Override
    public DelegationTokenIdentifier createIdentifier() {
      return new DelegationTokenIdentifier();
    }
  }
}
