#include "hadoop/erasure/internal_reader.h"

#include <algorithm>

#include "base/log.h"

namespace howdah::hadoop {

InternalReader::InternalReader(Session& session, LocatedBlock block, std::uint64_t read_ahead)
    : session_(session), read_ahead_(read_ahead), block_(std::move(block)) {
  block_.replicas = in_order_to_try(session, std::move(block_.replicas));
  suspect_ = !is_lost() && includes(session.read_suspects.list(), block_.replicas.front());
}

void InternalReader::seek(std::uint64_t from, std::uint64_t to) {
  from = std::min(from, block_.block.length);
  to = std::min(to, block_.block.length);
  if (from == position_ && to <= end_) return;
  finish();
  position_ = from;
  end_ = to;
}

void InternalReader::connect() {
  while (needs_connection()) {
    start_ = position_;
    auto opened = attempt([this] {
      reader_.emplace(session_.datanodes, block_, block_.replicas[replica_], position_,
                      end_ - position_, read_ahead_);
    });
    if (!opened) give_up_replica(std::move(opened).error());
  }
}

std::string_view InternalReader::next(std::uint64_t limit) {
  while (pending_.empty()) {
    connect();
    if (!reader_) return {};
    auto bytes = attempt([&reader = *reader_] { return reader.next(); });
    if (bytes) {
      pending_ = *bytes;
      continue;
    }
    reader_.reset();
    // DataNodes drop a reader that stalls, so a node that has sent something is asked again.
    if (position_ == start_ || !failed_with(bytes, ErrorCode::connection)) {
      give_up_replica(std::move(bytes).error());
    }
  }
  const std::string_view piece = pending_.substr(0, limit);
  pending_.remove_prefix(piece.size());
  position_ += piece.size();
  return piece;
}

bool InternalReader::read(std::span<char> buffer) {
  while (!buffer.empty() && position_ < block_.block.length) {
    const std::string_view piece = next(buffer.size());
    if (piece.empty()) return false;
    buffer = buffer.subspan(piece.copy(buffer.data(), piece.size()));
  }
  std::ranges::fill(buffer, '\0');
  return true;
}

void InternalReader::finish() {
  if (reader_ && position_ == end_) reader_->finish();
  reader_.reset();
  pending_ = {};
}

void InternalReader::give_up_replica(Error error) {
  if (error.code() == ErrorCode::cancelled) throw std::move(error);
  const Replica& replica = block_.replicas[replica_++];
  log_line("leaving a block of a stripe: {}", error.message());
  // Avoiding a node means decoding, which one bad replica on it does not justify.
  if (error.lost_connection()) session_.read_suspects.add(replica);
  if (error.code() == ErrorCode::corrupt) corrupt_.push_back(replica);
  errors_.push_back(std::move(error));
}

}  // namespace howdah::hadoop
