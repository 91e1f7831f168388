#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace howdah::gcs {

/// The service has a CRC32C only of a whole object, so this joins those of its ranges as they are
/// read, in any order. Thread-safe.
class ReadChecksums {
 public:
  /// Takes bytes of the object that `id` names. Gives its checksum, as the service spells one, when
  /// they are the last that were missing.
  std::optional<std::string> add(const std::string& id, std::uint64_t size, std::uint64_t offset,
                                 std::string_view bytes);

 private:
  struct Run {
    std::uint64_t length = 0;
    std::uint32_t checksum = 0;
  };
  struct Reading {
    /// By offset. They neither touch nor overlap.
    std::map<std::uint64_t, Run> runs;
    std::uint64_t last_use = 0;
  };

  std::mutex mutex_;
  std::map<std::string, Reading> readings_;
  std::uint64_t uses_ = 0;
};

}  // namespace howdah::gcs
