#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/template.h"
#include "connection/connections.h"

namespace howdah::writing {

/// `Connections::resolve`. Thread-safe.
using Resolver = std::function<Location(std::string_view path, Intent intent)>;
Resolver resolver_of(const Client& client);

/// A file that a template named.
struct Target {
  Location location;
  std::string url;
  /// The template's result.
  std::string text;
  /// `target_members` of the two.
  std::string json;
  /// Of `url`, which is looked up for every message.
  std::size_t hash = 0;
};
using TargetPtr = std::shared_ptr<const Target>;

/// A result's members `target` and `body`, as JSON.
std::string target_members(std::string_view url, std::string_view text);

/// Throws `usage` if `target` is the file that `fd` reads: appending to it would never end.
void refuse_if_input(const Target& target, int fd);

/// Gives each message its target.
class Targets {
 public:
  /// Throws `usage`.
  Targets(Resolver resolve, std::string_view pattern);

  [[nodiscard]] bool counts() const { return template_.uses_counter(); }

  /// The next target. With `skip_taken` the counter passes over names that exist.
  TargetPtr next(const Message& message, bool skip_taken);
  /// A further name, for a message whose own was taken meanwhile. Only this is thread-safe.
  TargetPtr another(const Message& message);

 private:
  /// A name that the counter will come to, and the question whether it exists.
  struct Probe {
    TargetPtr target;
    Future<Entry> stat;
  };

  Stamp next_stamp();
  [[nodiscard]] TargetPtr resolve(const std::string& text) const;
  TargetPtr next_free(const Message& message);
  void probe_ahead(const Message& message, Stamp stamp);

  Resolver resolve_;
  Template template_;
  bool stamped_;
  std::atomic<std::uint64_t> counter_ = 0;
  std::string text_;
  std::unordered_map<std::string, TargetPtr> known_;
  std::deque<Probe> probes_;
  std::size_t probe_count_ = 1;
};

}  // namespace howdah::writing
