#pragma once

#include <stop_token>

namespace howdah {

/// While it lives, every howdah call made on this thread stops when `token` does: it wakes from
/// any wait, cleans up, and throws `ErrorCode::cancelled`. The innermost scope counts.
///
///     std::jthread worker([&](std::stop_token token) {
///       howdah::CancelScope scope(token);
///       howdah::list(client, options, print);
///     });
class CancelScope {
 public:
  explicit CancelScope(std::stop_token token);
  ~CancelScope();
  CancelScope(const CancelScope&) = delete;
  CancelScope& operator=(const CancelScope&) = delete;

 private:
  std::stop_token outer_;
};

}  // namespace howdah
