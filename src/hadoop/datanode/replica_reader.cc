#include "hadoop/datanode/replica_reader.h"

#include <algorithm>

#include "base/error.h"
#include "hadoop/datanode/transfer.h"

namespace howdah::hadoop {
namespace {

constexpr std::uint64_t framing_allowance = 4096;

}  // namespace

ReplicaReader::ReplicaReader(DataNodes& datanodes, const LocatedBlock& block,
                             const Replica& replica, std::uint64_t offset, std::uint64_t length,
                             std::uint64_t max_read_ahead)
    : datanodes_(datanodes),
      replica_(replica),
      stream_(datanodes.reuse(replica)),
      position_(offset),
      end_(offset + length) {
  const auto request = [&] {
    stream_->read_ahead(std::min(length + framing_allowance, max_read_ahead));
    const ReadStart start = request_read(*stream_, datanodes.client_name(), block, offset, length);
    checksum_ = start.checksum;
    next_packet_offset_ = start.offset;
  };
  if (stream_) {
    // That an idle connection was closed says nothing about the node.
    auto reused = attempt(request);
    if (!failed_with(reused, ErrorCode::connection)) {
      unwrap(std::move(reused));
      return;
    }
  }
  stream_ = datanodes.connect(replica, block.token);
  if (const auto asked = attempt(request); !asked) throw datanodes.explained(asked.error());
}

ReceivedPacket ReplicaReader::receive() {
  stream_->expect(end_ - position_);
  const ReceivedPacket packet =
      receive_packet(*stream_, checksum_, !datanodes_.ignores_checksums());
  if (packet.header.sequence != next_sequence_++ || packet.header.offset != next_packet_offset_) {
    fail(ErrorCode::protocol, "{} sent a packet out of order", stream_->peer());
  }
  next_packet_offset_ += packet.data.size();
  return packet;
}

std::string_view ReplicaReader::next() {
  throw_if_cancelled();
  const ReceivedPacket packet = receive();
  if (next_packet_offset_ <= position_) {
    fail(ErrorCode::io, "the replica on {} ends early, at byte {}", stream_->peer(),
         next_packet_offset_);
  }
  // The DataNode widens the range to whole chunks.
  const std::string_view wanted =
      packet.data.substr(position_ - packet.header.offset, end_ - position_);
  position_ += wanted.size();
  return wanted;
}

void ReplicaReader::finish() {
  // Every byte has been verified and given; a failure here costs only the connection.
  std::ignore = attempt([this] {
    if (datanodes_.ignores_checksums() || !receive().header.last) return;
    confirm_read(*stream_, checksum_);
    datanodes_.release(replica_, std::move(stream_));
  });
}

}  // namespace howdah::hadoop
