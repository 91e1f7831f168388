#pragma once

#include <cstdint>
#include <string>

namespace howdah::hadoop {

/// The one version of the zone protocol that Hadoop has.
inline constexpr std::int32_t zone_protocol_version = 2;

/// What the NameNode knows of a file in an encryption zone.
struct Encryption {
  std::int32_t suite = 0;
  std::int32_t protocol_version = 0;
  /// The file's own key, encrypted with the zone's. Only the KMS can decrypt it.
  std::string wrapped_key;
  std::string iv;
  std::string key_name;
  std::string key_version;

  bool operator==(const Encryption&) const = default;
};

}  // namespace howdah::hadoop
