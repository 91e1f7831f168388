#include "rpc_frames.h"

namespace fault_proxy {
namespace {

constexpr std::size_t length_size = 4;

std::uint64_t take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; !bytes.empty() && shift < 64; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return value;
}

std::string_view take_delimited(std::string_view& bytes) {
  const std::uint64_t size = take_varint(bytes);
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(taken.size());
  return taken;
}

struct Field {
  std::uint64_t number = 0;
  std::string_view bytes;
};

/// Headers hold only varints and delimited fields.
Field find_field(std::string_view message, std::uint64_t wanted) {
  while (!message.empty()) {
    const std::uint64_t tag = take_varint(message);
    const Field field = (tag & 7) == 2 ? Field{.bytes = take_delimited(message)}
                                       : Field{.number = take_varint(message)};
    if (tag >> 3 == wanted) return field;
  }
  return {};
}

}  // namespace

std::size_t whole_frame_size(std::string_view bytes) {
  if (bytes.size() < length_size) return 0;
  std::size_t length = 0;
  for (const char byte : bytes.substr(0, length_size)) {
    length = length << 8 | static_cast<std::uint8_t>(byte);
  }
  return bytes.size() >= length_size + length ? length_size + length : 0;
}

std::optional<Call> parse_call(std::string_view frame) {
  frame.remove_prefix(length_size);
  const std::uint64_t zigzag_id = find_field(take_delimited(frame), 3).number;
  if ((zigzag_id & 1) != 0) return std::nullopt;  // Negative.
  return Call{zigzag_id >> 1, std::string(find_field(take_delimited(frame), 1).bytes)};
}

Reply parse_reply(std::string_view frame) {
  frame.remove_prefix(length_size);
  const std::string_view header = take_delimited(frame);
  const bool succeeded = find_field(header, 2).number == 0;
  const bool returned_false = take_delimited(frame) == std::string_view("\x08\x00", 2);
  return {.id = find_field(header, 1).number, .acted = succeeded && !returned_false};
}

}  // namespace fault_proxy
