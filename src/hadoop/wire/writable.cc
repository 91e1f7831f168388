#include "hadoop/wire/writable.h"

#include <bit>

#include "base/error.h"

namespace howdah::hadoop {
namespace {

// A first byte from -112 up is the value. Below that it counts the big-endian bytes that follow:
// down from -112 for a positive value, and from -120 for the complement of a negative one.
constexpr int positive_base = -112;
constexpr int negative_base = -120;

std::string_view take(std::string_view& bytes, std::uint64_t count) {
  if (count > bytes.size()) fail(ErrorCode::corrupt, "it is cut short");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

}  // namespace

void append_vint(std::string& out, std::int64_t value) {
  if (value >= positive_base && value <= 127) {
    out += static_cast<char>(value);
    return;
  }
  const auto magnitude = static_cast<std::uint64_t>(value < 0 ? ~value : value);
  const int length = (std::bit_width(magnitude) + 7) / 8;
  out += static_cast<char>((value < 0 ? negative_base : positive_base) - length);
  for (int index = length - 1; index >= 0; --index)
    out += static_cast<char>(magnitude >> (8 * index));
}

void append_text(std::string& out, std::string_view text) {
  append_vint(out, static_cast<std::int64_t>(text.size()));
  out += text;
}

std::int64_t take_vint(std::string_view& bytes) {
  const auto first = static_cast<std::int8_t>(take(bytes, 1).front());
  if (first >= positive_base) return first;
  const bool negative = first < negative_base;
  std::uint64_t magnitude = 0;
  for (const char byte : take(bytes, (negative ? negative_base : positive_base) - first)) {
    magnitude = (magnitude << 8U) | static_cast<unsigned char>(byte);
  }
  return static_cast<std::int64_t>(negative ? ~magnitude : magnitude);
}

std::string_view take_text(std::string_view& bytes) {
  return take(bytes, static_cast<std::uint64_t>(take_vint(bytes)));
}

}  // namespace howdah::hadoop
