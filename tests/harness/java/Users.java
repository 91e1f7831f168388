import java.io.File;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;

/** Whom the oracle acts as. */
final class Users {
  private static final String BY_TOKEN = "token:";

  private Users() {}

  /**
   * "token:FILE" has that token file and nothing else. On a secured cluster any other name logs in
   * with its keytab from the directory -Dhowdah.keytabs.
   */
  static UserGroupInformation logIn(String name) throws IOException {
    if (name.startsWith(BY_TOKEN)) {
      Configuration conf = new HdfsConfiguration();
      File file = new File(name.substring(BY_TOKEN.length()));
      UserGroupInformation user = UserGroupInformation.createRemoteUser("bearer");
      user.addCredentials(Credentials.readTokenStorageFile(file, conf));
      return user;
    }
    if (!UserGroupInformation.isSecurityEnabled()) {
      return UserGroupInformation.createRemoteUser(name);
    }
    File keytab = new File(System.getProperty("howdah.keytabs"), name + ".keytab");
    return UserGroupInformation.loginUserFromKeytabAndReturnUGI(name, keytab.getPath());
  }
}
