#include "hadoop/wire/framing.h"

#include <cstdint>

#include "base/error.h"

namespace howdah::hadoop {

void append_delimited(std::string& out, std::string_view message) {
  std::size_t length = message.size();
  for (; length >= 0x80; length >>= 7U) out += static_cast<char>(length | 0x80U);
  out += static_cast<char>(length);
  out += message;
}

std::optional<std::string_view> take_delimited(std::string_view& bytes, std::size_t limit) {
  constexpr std::size_t longest_prefix = 5;
  std::uint64_t length = 0;
  for (std::size_t used = 1; used <= bytes.size(); ++used) {
    const auto byte = static_cast<std::uint8_t>(bytes[used - 1]);
    length |= std::uint64_t{byte & 0x7fU} << (7 * (used - 1));
    if (length > limit || used > longest_prefix) {
      fail(ErrorCode::protocol, "the server sent a message of more than {} bytes", limit);
    }
    if (byte >= 0x80) continue;
    if (bytes.size() - used < length) break;
    const std::string_view message = bytes.substr(used, length);
    bytes.remove_prefix(used + length);
    return message;
  }
  return std::nullopt;
}

}  // namespace howdah::hadoop
