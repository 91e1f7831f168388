#include "ops/write/targets.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "base/time.h"
#include "base/url_password.h"

namespace howdah::writing {
namespace {

constexpr std::size_t max_known = 4096;
constexpr std::size_t max_probes = 32;

}  // namespace

Resolver resolver_of(const Client& client) {
  return [client](std::string_view path, Intent intent) {
    return client.connections().resolve(path, intent);
  };
}

std::string target_members(std::string_view url, std::string_view text) {
  std::string json;
  JsonWriter(json).field("target", url).field("body", text);
  return json.contains('@') ? hide_url_passwords(json) : json;
}

void refuse_if_input(const Target& target, int fd) {
  struct stat input{};
  struct stat file{};
  if (target.url.starts_with("file:") && ::fstat(fd, &input) == 0 && S_ISREG(input.st_mode) &&
      ::stat(target.location.path.c_str(), &file) == 0 && file.st_dev == input.st_dev &&
      file.st_ino == input.st_ino) {
    fail(ErrorCode::usage, "{}: is the file being read, so it cannot be appended to", target.url);
  }
}

Targets::Targets(Resolver resolve, std::string_view pattern)
    : resolve_(std::move(resolve)),
      template_(pattern, TemplateKind::target),
      stamped_(template_.uses_counter() || template_.uses_clock()) {
  if (pattern.ends_with('/')) {
    fail(ErrorCode::usage, "{}: names a directory; add the name of the file to write", pattern);
  }
}

TargetPtr Targets::next(const Message& message, bool skip_taken) {
  if (stamped_ && counts()) return skip_taken ? next_free(message) : another(message);
  template_.expand(text_, message, stamped_ ? next_stamp() : Stamp());
  if (const auto known = known_.find(text_); known != known_.end()) return known->second;
  if (known_.size() == max_known) known_.clear();
  return known_.emplace(text_, resolve(text_)).first->second;
}

TargetPtr Targets::another(const Message& message) {
  std::string text;
  template_.expand(text, message, next_stamp());
  return resolve(text);
}

Stamp Targets::next_stamp() { return {.counter = ++counter_, .now = current_time()}; }

TargetPtr Targets::resolve(const std::string& text) const {
  Target target{.location = resolve_(text, Intent::change), .text = text};
  target.url = target.location.url();
  target.json = target_members(target.url, text);
  target.hash = std::hash<std::string>()(target.url);
  return std::make_shared<const Target>(std::move(target));
}

TargetPtr Targets::next_free(const Message& message) {
  for (Stamp stamp = next_stamp();; stamp.counter = ++counter_) {
    template_.expand(text_, message, stamp);
    if (probes_.empty() || probes_.front().target->text != text_) probe_ahead(message, stamp);
    Probe probe = std::move(probes_.front());
    probes_.pop_front();
    Result<Entry> entry = probe.stat.result();
    if (failed_with(entry, ErrorCode::not_found)) return probe.target;
    unwrap(std::move(entry));
  }
}

/// Asks about the coming names together: more of them each time, while the guesses hold.
void Targets::probe_ahead(const Message& message, Stamp stamp) {
  if (!probes_.empty()) probe_count_ = 1;
  probes_.clear();
  std::string text;
  for (std::size_t i = 0; i < probe_count_; ++i, ++stamp.counter) {
    template_.expand(text, message, stamp);
    TargetPtr target = resolve(text);
    Future<Entry> stat = target->location.store->stat(target->location.path);
    probes_.push_back({.target = std::move(target), .stat = std::move(stat)});
  }
  probe_count_ = std::min(2 * probe_count_, max_probes);
}

}  // namespace howdah::writing
