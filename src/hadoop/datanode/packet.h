// Block data travels in packets, the same in both directions:
//
//   u32 length of itself, checksums and data | u16 header length | header | checksums | data
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "hadoop/datanode/checksum.h"
#include "net/stream.h"

namespace howdah::hadoop {

/// DataNodes refuse larger ones, and so do we.
inline constexpr std::size_t max_packet_size = std::size_t{16} << 20U;
inline constexpr std::int64_t heartbeat_sequence = -1;

struct PacketHeader {
  /// In the block.
  std::uint64_t offset = 0;
  std::int64_t sequence = 0;
  /// An empty packet that ends the block.
  bool last = false;
  /// The DataNodes put the block on disk before they acknowledge.
  bool sync = false;
};

/// All that precedes `data` in its packet.
std::string packet_prefix(const PacketHeader& header, std::string_view data,
                          const Checksum& checksum);

struct ReceivedPacket {
  PacketHeader header;
  /// Verified. Valid until the stream receives again.
  std::string_view data;
};

/// A checksum that does not match is a `corrupt` error.
ReceivedPacket receive_packet(net::Stream& stream, const Checksum& checksum, bool verify = true);

}  // namespace howdah::hadoop
