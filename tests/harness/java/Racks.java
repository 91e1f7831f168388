import java.util.List;
import org.apache.hadoop.net.DNSToSwitchMapping;

/**
 * Puts DataNodes whose names end in an odd digit in /rack1, and the others in /rack2. Hadoop's own
 * mappings go by address, which is the same for all of them.
 */
public final class Racks implements DNSToSwitchMapping {
  @Override
  public List<String> resolve(List<String> names) {
    return names.stream().map(name -> name.matches(".*[13579]") ? "/rack1" : "/rack2").toList();
  }

  @Override
  public void reloadCachedMappings() {}

  @Override
  public void reloadCachedMappings(List<String> names) {}
}
