#include "hadoop/datanode/pipeline.h"

#include <algorithm>

#include "base/error.h"

namespace howdah::hadoop {
namespace {

/// When the connection itself fails, the node at its other end is the one to blame.
PipelineFault blame_first_node(const Error& error) {
  if (error.code() == ErrorCode::cancelled) throw_cancelled();
  return {.node = 0,
          .cause = error.message(),
          .unauthenticated = error.code() == ErrorCode::authentication};
}

}  // namespace

void Pipeline::start_block(std::uint64_t length) {
  const std::scoped_lock lock(mutex_);
  stream_.reset();
  packets_.clear();
  ends_block_ = false;
  acknowledged_ = length;
}

std::optional<PipelineFault> Pipeline::open(const LocatedBlock& block, const WriteSetup& setup) {
  const std::scoped_lock lock(mutex_);
  nodes_ = block.replicas;
  sent_packets_ = sent_bytes_ = 0;
  heartbeat_.clear();
  const auto opened = attempt([&] {
    stream_ = datanodes_.connect(nodes_.front(), block.token);
    stream_->set_timeout(datanodes_.timeout_for_chain(nodes_.size()));
    last_sent_ = Clock::now();
    return request_write(*stream_, datanodes_.client_name(), block, setup);
  });
  if (!opened || *opened) stream_.reset();
  fault_ = opened ? *opened : blame_first_node(datanodes_.explained(opened.error()));
  round_trip_ = Clock::now() - last_sent_;
  return fault_;
}

void Pipeline::close() {
  const std::scoped_lock lock(mutex_);
  stream_.reset();
}

void Pipeline::push(PacketHeader header, std::string data, const Checksum& checksum) {
  const std::scoped_lock lock(mutex_);
  header.sequence = next_sequence_++;
  std::string prefix = packet_prefix(header, data, checksum);
  packets_.push_back({.sequence = header.sequence,
                      .end = header.offset + data.size(),
                      .prefix = std::move(prefix),
                      .data = std::move(data)});
  ends_block_ = header.last;
}

std::optional<PipelineFault> Pipeline::pump(std::size_t max_unacknowledged) {
  const std::scoped_lock lock(mutex_);
  const auto is_done = [&] {
    return packets_.size() <= max_unacknowledged && sent_packets_ == packets_.size();
  };
  const auto pumped = attempt([&] {
    throw_if_cancelled();
    Deadline give_up = no_deadline;
    while (!fault_) {
      const std::size_t waiting = packets_.size();
      exchange();
      if (fault_ || is_done()) return;
      // Only acknowledged data is progress: a node with a stuck disk still answers heartbeats.
      if (packets_.size() < waiting || give_up == no_deadline) {
        give_up = Clock::now() + stream_->timeout();
      }
      if (Clock::now() >= give_up) stream_->fail_silent();
      std::ignore = stream_->wait(has_output(), std::min(give_up, next_heartbeat()));
    }
  });
  if (!pumped) fault_ = blame_first_node(pumped.error());
  if (fault_) stream_.reset();
  // Hundreds of files may be open at once, and one that is drained may stay idle for long.
  if (max_unacknowledged == 0) spare_buffers_.clear();
  return fault_;
}

void Pipeline::keep_alive() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || !stream_ || fault_) return;
  if (const auto result = attempt([this] { exchange(); }); !result) {
    fault_ = blame_first_node(result.error());
  }
}

void Pipeline::exchange() {
  if (Clock::now() >= next_heartbeat()) {
    heartbeat_ = packet_prefix({.sequence = heartbeat_sequence}, {}, {});
  }
  const auto sent = attempt([this] { send_what_fits(); });
  // A node that breaks off may first have said whose fault it is, so read even if sending failed.
  while (!fault_ && !(ends_block_ && packets_.empty())) {
    if (const auto ack = take_ack(*stream_)) {
      on_ack(*ack);
    } else if (!stream_->try_receive()) {
      unwrap(sent);
      return;
    }
  }
}

void Pipeline::send_what_fits() {
  while (has_output()) {
    std::size_t count = 0;
    if (!heartbeat_.empty()) {
      count = stream_->try_send(heartbeat_);
      heartbeat_.erase(0, count);
    } else {
      Packet& packet = packets_[sent_packets_];
      const std::size_t of_prefix = std::min(sent_bytes_, packet.prefix.size());
      count = stream_->try_send(std::string_view(packet.prefix).substr(of_prefix),
                                std::string_view(packet.data).substr(sent_bytes_ - of_prefix));
      sent_bytes_ += count;
      if (sent_bytes_ == packet.prefix.size() + packet.data.size()) {
        packet.sent_at = Clock::now();
        if (resending_ == Resending::never) recycle(packet);
        ++sent_packets_;
        sent_bytes_ = 0;
      }
    }
    if (count == 0) return;
    last_sent_ = Clock::now();
  }
}

void Pipeline::on_ack(const Ack& ack) {
  for (std::size_t node = std::min(ack.statuses.size(), nodes_.size()); node-- > 0;) {
    const TransferStatus status = ack.statuses[node];
    if (status == TransferStatus::success) continue;
    fault_ = {.node = node,
              .cause = fmt::format("{}:{} reported {}", nodes_[node].ip, nodes_[node].transfer_port,
                                   describe(status)),
              .restarting = status == TransferStatus::restarting};
    return;
  }
  if (ack.sequence == heartbeat_sequence) return;
  if (sent_packets_ == 0 || ack.sequence != packets_.front().sequence ||
      ack.statuses.size() != nodes_.size()) {
    fail(ErrorCode::protocol, "{} sent an acknowledgement that fits no packet", stream_->peer());
  }
  acknowledged_ = packets_.front().end;
  round_trip_ = std::min(round_trip_, Clock::now() - packets_.front().sent_at);
  if (resending_ == Resending::possible) recycle(packets_.front());
  packets_.pop_front();
  --sent_packets_;
}

void Pipeline::recycle(Packet& packet) {
  // There are never more buffers than were once in flight together, so the window bounds them.
  spare_buffers_.push_back(std::move(packet.data));
}

bool Pipeline::has_output() const { return !heartbeat_.empty() || sent_packets_ < packets_.size(); }

Deadline Pipeline::next_heartbeat() const {
  // Nothing may follow the packet that ends the block.
  return has_output() || ends_block_ ? no_deadline : last_sent_ + datanodes_.timeout() / 3;
}

std::uint64_t Pipeline::acknowledged() const {
  const std::scoped_lock lock(mutex_);
  return acknowledged_;
}

std::uint64_t Pipeline::queued() const {
  const std::scoped_lock lock(mutex_);
  return packets_.empty() ? acknowledged_ : packets_.back().end;
}

std::size_t Pipeline::unacknowledged() const {
  const std::scoped_lock lock(mutex_);
  return packets_.size();
}

Clock::duration Pipeline::round_trip() const {
  const std::scoped_lock lock(mutex_);
  return round_trip_;
}

std::string Pipeline::spare_buffer() {
  const std::scoped_lock lock(mutex_);
  if (spare_buffers_.empty()) return {};
  std::string buffer = std::move(spare_buffers_.back());
  spare_buffers_.pop_back();
  buffer.clear();
  return buffer;
}

}  // namespace howdah::hadoop
