#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "hadoop/datanode/datanodes.h"
#include "hadoop/datanode/packet.h"

namespace howdah::hadoop {

/// One range of one block from one DataNode. Its arguments must outlive it.
class ReplicaReader {
 public:
  /// Several packets for each system call, and still within a core's cache.
  static constexpr std::uint64_t usual_read_ahead = std::uint64_t{256} << 10U;

  ReplicaReader(DataNodes& datanodes, const LocatedBlock& block, const Replica& replica,
                std::uint64_t offset, std::uint64_t length,
                std::uint64_t max_read_ahead = usual_read_ahead);

  [[nodiscard]] const Checksum& checksum() const { return checksum_; }

  /// The next verified bytes, valid until the next call. Call it only while some remain.
  std::string_view next();

  /// After the last bytes: hands the connection back for reuse. Never throws.
  void finish();

 private:
  ReceivedPacket receive();

  DataNodes& datanodes_;
  const Replica& replica_;
  std::unique_ptr<net::Stream> stream_;
  Checksum checksum_;
  /// The first byte that is still to be given, and the end of the range.
  std::uint64_t position_;
  std::uint64_t end_;
  std::uint64_t next_packet_offset_ = 0;
  std::int64_t next_sequence_ = 0;
};

}  // namespace howdah::hadoop
