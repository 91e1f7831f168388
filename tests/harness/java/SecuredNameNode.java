import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.hdfs.security.token.block.BlockTokenSecretManager;
import org.apache.hadoop.hdfs.server.namenode.FSNamesystem;
import org.apache.hadoop.hdfs.server.namenode.NameNode;

/**
 * A NameNode whose block tokens and keys can be made short-lived while it runs. Hadoop's own
 * settings count in whole minutes, which is too long for a test to wait.
 *
 * <p>It takes the lifetime in milliseconds from a file "lifetime" in its working directory, and
 * removes the file once the new lifetime holds.
 *
 * <p>While there is a file "lag", it replays no edits, and keeps a file "lagging" to say so.
 */
public final class SecuredNameNode {
  /** Just under the five seconds at which the NameNode looks whether a change is due. */
  private static final long KEY_CHANGE_MILLIS = 4500;

  public static void main(String[] args) throws Exception {
    try {
      NameNode node = NameNode.createNameNode(args, null);
      for (Path order = Path.of("lifetime"); ; Thread.sleep(100)) {
        if (Files.exists(order)) {
          long millis = Long.parseLong(Files.readString(order));
          BlockTokenSecretManager keys =
              node.getNamesystem().getBlockManager().getBlockTokenSecretManager();
          keys.setTokenLifetime(millis);
          // This stays, since only a change of keys carries their new dates to the DataNodes.
          keys.setKeyUpdateIntervalForTesting(KEY_CHANGE_MILLIS);
          Files.delete(order);
        }
        lagIfAsked(node.getNamesystem());
      }
    } catch (Exception e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  /** The thread that replays edits needs the checkpoint lock; those that serve reads do not. */
  private static void lagIfAsked(FSNamesystem namesystem) throws Exception {
    Path order = Path.of("lag");
    if (!Files.exists(order)) {
      return;
    }
    namesystem.cpLock();
    Path sign = Files.createFile(Path.of("lagging"));
    while (Files.exists(order)) {
      Thread.sleep(20);
    }
    namesystem.cpUnlock();
    Files.delete(sign);
  }
}
