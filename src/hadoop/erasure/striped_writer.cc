#include "hadoop/erasure/striped_writer.h"

#include <algorithm>

namespace howdah::hadoop {

StripedWriter::StripedWriter(Session& session, const OpenFile& file, const ErasurePolicy& policy,
                             Checksum checksum)
    : policy_(policy),
      parity_(policy),
      groups_(session, file, policy, checksum),
      packet_size_(checksum.whole_chunks(session.settings.write.packet_size)),
      group_size_(file.block_size / policy.cell_size * policy.stripe_size()) {
  if (policy.cell_size % checksum.chunk_size != 0 || group_size_ == 0) {
    fail(ErrorCode::configuration,
         "the cells of {} ({} bytes) must be a multiple of dfs.bytes-per-checksum ({}) and fit in "
         "dfs.blocksize ({})",
         policy.name, policy.cell_size, checksum.chunk_size, file.block_size);
  }
}

void StripedWriter::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t rest_of_cell = policy_.cell_size - (groups_.length() % policy_.cell_size);
    const std::size_t capacity = std::min(packet_size_, rest_of_cell);
    if (!fill_packet(packet_, capacity, bytes)) return;
    send_data();
    if (groups_.length() % policy_.stripe_size() == 0) send_parity();
    if (groups_.length() == group_size_) groups_.finish();
  }
}

void StripedWriter::flush(bool /*sync*/) {
  fail(ErrorCode::unsupported,
       "an erasure-coded file ({}) cannot be flushed or synced before it is closed; create it as "
       "appendable, which makes it replicated",
       policy_.name);
}

std::optional<Block> StripedWriter::finish() {
  if (!packet_.empty()) send_data();
  send_parity();
  if (groups_.length() > 0) groups_.finish();
  return groups_.finished();
}

void StripedWriter::send_data() {
  const std::size_t index = policy_.index_at(groups_.length());
  parity_.add(index, groups_.length() % policy_.cell_size, packet_);
  groups_.send(index, packet_);
}

void StripedWriter::send_parity() {
  // A packet to each node in turn, so that they all work at once.
  for (std::size_t column = 0; column < parity_.cells().front().size(); column += packet_size_) {
    std::size_t index = policy_.data_blocks;
    for (const std::string& cell : parity_.cells()) {
      groups_.send(index++, packet_.assign(cell, column, packet_size_));
    }
  }
  parity_.clear();
}

}  // namespace howdah::hadoop
