#include "hadoop/datanode/packet.h"

#include "datanode.upb.h"
#include "hadoop/wire/arena.h"
#include "hadoop/wire/framing.h"

namespace howdah::hadoop {
namespace {

constexpr std::size_t length_size = 4;
constexpr std::size_t lengths_size = length_size + 2;

}  // namespace

std::string packet_prefix(const PacketHeader& header, std::string_view data,
                          const Checksum& checksum) {
  const Arena arena;
  auto* message = wire_PacketHeader_new(arena);
  wire_PacketHeader_set_offset(message, static_cast<std::int64_t>(header.offset));
  wire_PacketHeader_set_sequence(message, header.sequence);
  wire_PacketHeader_set_last(message, header.last);
  wire_PacketHeader_set_length(message, static_cast<std::int32_t>(data.size()));
  if (header.sync) wire_PacketHeader_set_sync(message, true);
  const std::string_view encoded = arena.serialize(wire_PacketHeader_serialize, message);

  const std::size_t sums_size = checksum.size_for(data.size());
  std::string prefix;
  prefix.reserve(lengths_size + encoded.size() + sums_size);
  append_big_endian(prefix, static_cast<std::uint32_t>(length_size + sums_size + data.size()));
  append_big_endian(prefix, static_cast<std::uint16_t>(encoded.size()));
  prefix += encoded;
  prefix.append(sums_size, '\0');
  checksum.compute(data, prefix.data() + prefix.size() - sums_size);
  return prefix;
}

ReceivedPacket receive_packet(net::Stream& stream, const Checksum& checksum, bool verify) {
  const char* lengths = stream.take(lengths_size).data();
  const std::size_t length = load_big_endian<std::uint32_t>(lengths);
  const std::size_t header_size = load_big_endian<std::uint16_t>(lengths + length_size);
  if (length < length_size || length > max_packet_size) {
    fail(ErrorCode::protocol, "{} sent a packet of {} bytes", stream.peer(), length);
  }
  const std::string_view rest = stream.take(header_size + length - length_size);
  const std::string_view payload = rest.substr(header_size);

  const Arena arena;
  const auto* message = arena.parse(wire_PacketHeader_parse_ex, rest.substr(0, header_size));
  const auto data_size = static_cast<std::uint32_t>(wire_PacketHeader_length(message));
  if (data_size + checksum.size_for(data_size) != payload.size()) {
    fail(ErrorCode::protocol, "{} sent a packet whose lengths disagree", stream.peer());
  }
  const ReceivedPacket packet{
      .header = {.offset = static_cast<std::uint64_t>(wire_PacketHeader_offset(message)),
                 .sequence = wire_PacketHeader_sequence(message),
                 .last = wire_PacketHeader_last(message)},
      .data = payload.substr(payload.size() - data_size)};
  if (!verify) return packet;
  if (const auto at = checksum.first_mismatch(packet.data, payload)) {
    fail(ErrorCode::corrupt, "the replica on {} fails its checksum at byte {}", stream.peer(),
         packet.header.offset + *at);
  }
  return packet;
}

}  // namespace howdah::hadoop
