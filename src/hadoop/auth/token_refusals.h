#pragma once

#include <cstddef>
#include <optional>

#include "howdah/error.h"

namespace howdah::hadoop {

/// Tells when a token's refusal is final, among servers that stand in for one another and are asked
/// in turn. A server that has not yet heard of a new or renewed token, such as an observer that is
/// behind, refuses it in the same words as a bad one. So each server is asked once.
class TokenRefusals {
 public:
  /// Unless the client logs in `by_token`, nothing counts: a refused password is not tried again.
  TokenRefusals(std::size_t servers, bool by_token) : servers_(servers), by_token_(by_token) {}

  /// Counts the failure of the server whose turn it was. True if it refused the token.
  bool count(const Error& failure) {
    ++failures_;
    const bool is_refusal = by_token_ && failure.code() == ErrorCode::authentication;
    if (is_refusal) latest_ = failure;
    return is_refusal;
  }

  /// For when a server has accepted the token, or the search for one is over.
  void clear() {
    failures_ = 0;
    latest_.reset();
  }

  [[nodiscard]] bool any() const { return latest_.has_value(); }

  /// The refusal to report if no further server is asked; else `otherwise`.
  [[nodiscard]] Error latest_or(const Error& otherwise) const {
    return latest_.value_or(otherwise);
  }

  /// Whether one server has refused the token, and none of the others has served.
  [[nodiscard]] bool is_final() const { return any() && failures_ >= servers_; }

 private:
  std::size_t servers_;
  bool by_token_;
  std::size_t failures_ = 0;
  std::optional<Error> latest_;
};

}  // namespace howdah::hadoop
