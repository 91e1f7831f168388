#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace howdah::net {

/// Signs or encrypts a Stream. Both directions have state, so bytes pass exactly once, in order.
class Seal {
 public:
  virtual ~Seal() = default;

  /// Appends the wire form of `plain` to `wire`.
  virtual void seal(std::string_view plain, std::string& wire) = 0;

  struct Opened {
    std::size_t consumed = 0;
    /// No more than `consumed`.
    std::size_t produced = 0;
  };
  /// Turns as much of `wire` as is complete into plain bytes, in place, at its front.
  virtual Opened open(std::span<char> wire) = 0;
};

}  // namespace howdah::net
