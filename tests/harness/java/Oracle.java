import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Hadoop's Java client behind JSON lines. A request names a method of {@link Operations} in "op"
 * and who calls it in "user". The reply holds "result", or "exception" and "message".
 */
public final class Oracle {
  /** What "op" starts with for a method of {@link Formats}. */
  private static final String FORMATS = "Formats.";

  private final Map<String, UserGroupInformation> users = new HashMap<>();

  public static void main(String[] args) throws Exception {
    Gson gson = new GsonBuilder().serializeNulls().create();
    Oracle oracle = new Oracle();
    PrintStream replies = new PrintStream(System.out, false, StandardCharsets.UTF_8);
    System.setOut(System.err);
    BufferedReader requests =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      replies.println(gson.toJson(oracle.answer(gson.fromJson(line, JsonObject.class))));
      replies.flush();
    }
    // Shutdown hooks would wait for servers that may be gone.
    Runtime.getRuntime().halt(0);
  }

  private Map<String, Object> answer(JsonObject request) throws Exception {
    String name = request.get("user").getAsString();
    if (!users.containsKey(name)) {
      users.put(name, Users.logIn(name));
    }
    UserGroupInformation user = users.get(name);
    return user.doAs((PrivilegedExceptionAction<Map<String, Object>>) () -> perform(request));
  }

  private static Map<String, Object> perform(JsonObject request) throws Exception {
    Map<String, Object> reply = new HashMap<>();
    try {
      String name = request.get("op").getAsString();
      Object target = name.startsWith(FORMATS) ? new Formats(request) : new Operations(request);
      reply.put("result", target.getClass().getMethod(name.replace(FORMATS, "")).invoke(target));
    } catch (InvocationTargetException wrapper) {
      Throwable cause = wrapper.getCause();
      reply.put(
          "exception",
          cause instanceof RemoteException remote
              ? remote.getClassName()
              : cause.getClass().getName());
      reply.put("message", cause.getMessage());
    }
    return reply;
  }
}
