// The requests that start a data transfer, and the replies to them:
//
//   request  u16 version 28 | u8 operation | message behind a varint length
//   reply    message behind a varint length
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hadoop/block.h"
#include "hadoop/datanode/checksum.h"
#include "hadoop/erasure/policy.h"
#include "net/stream.h"

namespace howdah::hadoop {

/// A DataNode's verdict. It may send values that are not named here.
enum class TransferStatus : std::int32_t {  // NOLINT(performance-enum-size): its size on the wire
  success = 0,
  bad_checksum = 2,
  bad_token = 5,
  checksums_verified = 6,
  restarting = 8,
};

/// The status in words, for messages.
std::string describe(TransferStatus status);

/// Waits for a message behind a varint length. It is valid until the stream receives again.
std::string_view receive_message(net::Stream& stream);

struct ReadStart {
  Checksum checksum;
  /// Where the data begins: the requested offset, moved back to a chunk's start.
  std::uint64_t offset = 0;
};

/// Asks for a range of a block, whose packets then follow.
ReadStart request_read(net::Stream& stream, std::string_view client, const LocatedBlock& block,
                       std::uint64_t offset, std::uint64_t length);

/// Adds a request for all of a finished block, and what ends that read, so that the next request
/// can follow without waiting. Each is answered by a `ReadStart` and packets.
void append_whole_read(std::string& out, std::string_view client, const LocatedBlock& block);
ReadStart receive_read_start(net::Stream& stream, std::uint64_t offset);

/// Ends a read after its last packet, so that the connection can be used again.
void confirm_read(net::Stream& stream, const Checksum& checksum);

/// The values are those on the wire.
enum class WriteStage : std::uint8_t {
  append = 0,
  append_recovery = 1,
  streaming_recovery = 3,
  close_recovery = 5,
  create = 6,
};

struct WriteSetup {
  WriteStage stage = WriteStage::create;
  Checksum checksum;
  /// Lets DataNodes reserve space.
  std::uint64_t block_size = 0;
  /// The replicas hold at least the block's `length`, and at most this.
  std::uint64_t sent = 0;
  std::uint64_t new_stamp = 0;
};

/// Why a pipeline failed, and which of its nodes is to blame.
struct PipelineFault {
  std::size_t node = 0;
  std::string cause;
  /// The node said that it will be back.
  bool restarting = false;
  /// The handshake failed, which waiting does not mend.
  bool unauthenticated = false;
};

/// Builds a pipeline through `block.replicas`; `stream` leads to the first.
std::optional<PipelineFault> request_write(net::Stream& stream, std::string_view client,
                                           const LocatedBlock& block, const WriteSetup& setup);

/// Has the node behind `stream` copy its unfinished replica to `target`.
void request_copy(net::Stream& stream, std::string_view client, const LocatedBlock& block,
                  const Replica& target);

struct BlockChecksum {
  Checksum crc;
  std::uint64_t crc_count = 0;
  /// One CRC of all the data, or else an MD5 of the chunks' CRCs.
  bool is_composite = false;
  std::string bytes;
};

/// Has the node checksum its replica from the stored CRCs; with `erasure`, the whole group. One
/// from before Hadoop 3.1 never gives a composite.
BlockChecksum request_checksum(net::Stream& stream, const LocatedBlock& block,
                               const std::optional<ErasurePolicy>& erasure, bool composite);

struct Ack {
  std::int64_t sequence = 0;
  /// One for each node from the first, as far as the pipeline is intact.
  std::vector<TransferStatus> statuses;
};

/// The next acknowledgement among the bytes that have been received. Does not wait.
std::optional<Ack> take_ack(net::Stream& stream);

}  // namespace howdah::hadoop
