// In Hadoop's package, to reach the methods with which a NameNode replays its edit log.
package org.apache.hadoop.hdfs.server.namenode;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.fs.permission.PermissionStatus;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.common.HdfsServerConstants.NamenodeRole;
import org.apache.hadoop.hdfs.server.namenode.FSDirectory.DirOp;

/**
 * Adds empty files to the image of a stopped NameNode. The arguments are their owner and group;
 * standard input has their paths, one on each line. One that ends with a slash is a directory.
 */
public final class Planter {
  private static final long BLOCK_SIZE = 128 << 20;

  private final FSDirectory tree;
  private final PermissionStatus fileMode;
  private final PermissionStatus directoryMode;
  private final long now = System.currentTimeMillis();

  private Planter(FSDirectory tree, String owner, String group) {
    this.tree = tree;
    fileMode = new PermissionStatus(owner, group, new FsPermission((short) 0644));
    directoryMode = new PermissionStatus(owner, group, new FsPermission((short) 0755));
  }

  public static void main(String[] args) throws IOException {
    HdfsConfiguration conf = new HdfsConfiguration();
    NameNode.initMetrics(conf, NamenodeRole.NAMENODE);
    FSNamesystem system = FSNamesystem.loadFromDisk(conf);
    Planter planter = new Planter(system.getFSDirectory(), args[0], args[1]);
    BufferedReader paths =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    system.writeLock();
    for (String path = paths.readLine(); path != null; path = paths.readLine()) {
      planter.addFile(path);
    }
    system.writeUnlock();
    system.getFSImage().saveNamespace(system);
    system.getFSImage().close();
    Runtime.getRuntime().halt(0);
  }

  private void addFile(String path) throws IOException {
    int slash = path.lastIndexOf('/');
    INodesInPath parent = directory(path.substring(0, slash));
    if (path.endsWith("/")) {
      return;
    }
    byte[] name = path.substring(slash + 1).getBytes(StandardCharsets.UTF_8);
    FSDirWriteFileOp.addFileForEditLog(
        tree, tree.allocateNewInodeId(), parent, name, fileMode, null, null, (short) 1, now, now,
        BLOCK_SIZE, false, "", "", (byte) 0, (byte) 0);
  }

  private INodesInPath directory(String path) throws IOException {
    INodesInPath found = tree.getINodesInPath(path, DirOp.WRITE);
    if (found.getLastINode() != null) {
      return found;
    }
    directory(path.substring(0, path.lastIndexOf('/')));
    FSDirMkdirOp.mkdirForEditLog(tree, tree.allocateNewInodeId(), path, directoryMode, null, now);
    return tree.getINodesInPath(path, DirOp.WRITE);
  }
}
