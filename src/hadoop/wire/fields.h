#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.h"

namespace howdah::hadoop {

[[noreturn]] inline void fail_malformed() {
  fail(ErrorCode::protocol, "the server sent a malformed message");
}

/// The tags of a field that is a varint, and of one that is bytes or a message.
constexpr std::uint64_t number_field(std::uint64_t field) { return field << 3U; }
constexpr std::uint64_t bytes_field(std::uint64_t field) { return (field << 3U) | 2U; }

/// Steps through the fields of an encoded message, for the few that come by the million. Anything
/// malformed is a `protocol` error.
class Fields {
 public:
  explicit Fields(std::string_view message)
      : next_(message.data()), end_(message.data() + message.size()) {}

  /// Moves to the next field; false at the end.
  [[gnu::always_inline]] bool next() {
    if (next_ == end_) return false;
    tag_ = varint();
    switch (tag_ & 7U) {
      case 0:
        number_ = varint();
        return true;
      case 1:
        return take(sizeof(std::uint64_t));
      case 2:
        return take(varint());
      case 5:
        return take(sizeof(std::uint32_t));
      default:
        fail_malformed();
    }
  }

  [[nodiscard]] std::uint64_t tag() const { return tag_; }
  /// The value, for whichever kind the tag says.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] std::string_view bytes() const { return {next_ - number_, number_}; }

 private:
  [[gnu::always_inline]] std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && next_ != end_; shift += 7) {
      const std::uint64_t byte = static_cast<unsigned char>(*next_++);
      value |= (byte & 0x7fU) << shift;
      if (byte < 0x80) return value;
    }
    fail_malformed();
  }

  bool take(std::uint64_t length) {
    if (length > static_cast<std::uint64_t>(end_ - next_)) fail_malformed();
    next_ += length;
    number_ = length;
    return true;
  }

  const char* next_;
  const char* end_;
  std::uint64_t tag_ = 0;
  std::uint64_t number_ = 0;
};

}  // namespace howdah::hadoop
