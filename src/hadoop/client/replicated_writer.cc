#include "hadoop/client/replicated_writer.h"

#include <algorithm>

namespace howdah::hadoop {

ReplicatedWriter::ReplicatedWriter(Session& session, const OpenFile& file, Checksum checksum)
    : packet_size_(session.settings.write.packet_size),
      block_size_(file.block_size),
      blocks_(session, file, checksum) {
  if (file.last_block) packet_offset_ = sent_ = file.last_block->block.length;
}

std::size_t ReplicatedWriter::packet_capacity() const {
  const std::size_t chunk = blocks_.checksum().chunk_size;
  // After an append, a DataNode takes the rest of a begun chunk only as a packet of its own.
  const std::size_t begun = packet_offset_ % chunk;
  const std::size_t capacity =
      begun != 0 ? chunk - begun : blocks_.checksum().whole_chunks(packet_size_);
  return std::min<std::uint64_t>(capacity, block_size_ - packet_offset_);
}

void ReplicatedWriter::write(std::string_view bytes) {
  while (!bytes.empty()) {
    if (!fill_packet(packet_, packet_capacity(), bytes)) return;
    send_packet(false);
    if (block_length() == block_size_) finish_block();
  }
}

void ReplicatedWriter::send_packet(bool sync) {
  if (!blocks_.is_open()) blocks_.begin();
  // A chunk's checksum covers all of it, so the next packet starts with a begun chunk again.
  const std::uint64_t offset = packet_offset_;
  sent_ = block_length();
  packet_offset_ = std::max(offset, sent_ - (sent_ % blocks_.checksum().chunk_size));
  std::string data = std::exchange(packet_, blocks_.spare_buffer());
  packet_.assign(data, packet_offset_ - offset);
  blocks_.send(offset, std::move(data), sync);
}

void ReplicatedWriter::flush(bool sync) {
  if (block_length() > sent_) send_packet(sync);
  blocks_.drain(sync);
  packet_.shrink_to_fit();
}

void ReplicatedWriter::finish_block() {
  blocks_.finish();
  packet_.clear();
  packet_offset_ = sent_ = 0;
}

std::optional<Block> ReplicatedWriter::finish() {
  if (block_length() > sent_) send_packet(false);
  if (blocks_.is_open()) finish_block();
  return blocks_.finished();
}

}  // namespace howdah::hadoop
