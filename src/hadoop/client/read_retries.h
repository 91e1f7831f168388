// What reads of replicated and of erasure-coded blocks share when DataNodes fail them.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/backoff.h"
#include "hadoop/client/session.h"

namespace howdah::hadoop {

/// Why the replicas of a block could not be used.
class Failures {
 public:
  void add(Error error) {
    if (error.code() == ErrorCode::cancelled) throw std::move(error);
    errors_.push_back(std::move(error));
  }

  [[nodiscard]] bool empty() const { return errors_.empty(); }

  [[nodiscard]] bool all(ErrorCode code) const {
    return !empty() &&
           std::ranges::all_of(errors_, [&](const Error& e) { return e.code() == code; });
  }

  [[nodiscard]] bool lost_connections() const {
    return std::ranges::any_of(errors_, &Error::lost_connection);
  }

  [[nodiscard]] Error summary(const LocatedBlock& block) const {
    std::string message =
        fmt::format("cannot read block {} at offset {}", block.block.id, block.offset);
    if (empty()) return {ErrorCode::unavailable, message + ": no live DataNode holds it"};
    for (const Error& error : errors_) message += "; " + error.message();
    return {errors_.back().code(), std::move(message)};
  }

 private:
  std::vector<Error> errors_;
};

/// The rounds in which all replicas of a block are tried, with pauses between them.
class Rounds {
 public:
  explicit Rounds(const Settings& settings) : settings_(settings) {}

  /// After a round has failed: waits, or throws if that was the last.
  void next(const Failures& failures, const LocatedBlock& block) {
    // Locations or tokens may simply be old, so the second round starts at once. Waiting mends
    // neither corrupt data, nor a failed handshake, nor what has already been waited for.
    const bool hopeless = failures.all(ErrorCode::corrupt) ||
                          failures.all(ErrorCode::authentication) ||
                          failures.all(ErrorCode::timeout);
    if (round_ < settings_.read_rounds && (!hopeless || round_ == 0)) {
      sleep_for(with_jitter(settings_.read_pause * round_++));
    } else if (failures.lost_connections() && retries_++ < settings_.rpc.retries) {
      sleep_for(settings_.rpc.retry_interval);
    } else {
      throw failures.summary(block);
    }
  }

  void restart() { round_ = 0; }

 private:
  const Settings& settings_;
  unsigned round_ = 0;
  unsigned retries_ = 0;
};

/// Those on nodes that failed lately come last.
std::vector<Replica> in_order_to_try(Session& session, std::vector<Replica> replicas);

/// Renews a block's locations and tokens. The path may lead to another file by now, so the block is
/// looked for by its id.
void relocate(Session& session, const std::string& path, LocatedBlock& block);

}  // namespace howdah::hadoop
