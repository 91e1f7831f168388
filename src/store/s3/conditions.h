#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "store/s3/client.h"

namespace howdah::s3 {

/// Creating, appending and committing rest on a write's condition, and many S3 servers pass over it
/// in silence. So a server other than Amazon's must first refuse a write whose condition does not
/// hold, on an empty hidden object that is then removed. Thread-safe.
class Conditions {
 public:
  /// Some servers honour a condition on only one of these.
  enum class Way : std::uint8_t { whole, in_parts };

  explicit Conditions(Client& client) : client_(&client) {}

  /// Call before a write to `key`, which is untouched if this throws. It tests each kind of write
  /// once. Where no object may be made beside `key`, there is no telling, and it passes.
  void require(const std::string& key, const object::Condition& condition, Way way);

 private:
  struct Finding {
    bool was_begun = false;
    bool has_ended = false;
    std::optional<bool> is_honoured;
  };

  std::optional<bool> is_honoured(const std::string& key, bool absent, Way way);
  std::optional<bool> test(const std::string& key, bool absent, Way way);
  object::Reply<std::string> put(const std::string& key, const object::Condition& condition);
  object::Reply<std::string> write(const std::string& key, const object::Condition& condition,
                                   Way way);

  Client* client_;
  std::mutex mutex_;
  std::condition_variable_any tested_;
  /// By way, and by whether the key must be absent.
  std::array<std::array<Finding, 2>, 2> findings_;
};

}  // namespace howdah::s3
