#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "hadoop/datanode/datanodes.h"
#include "hadoop/datanode/packet.h"
#include "hadoop/datanode/transfer.h"

namespace howdah::hadoop {

/// The packets of one block on their way through a chain of DataNodes. Each is kept until every
/// node has acknowledged it, so that it can be sent again through another chain.
///
/// It has no thread: the writer's thread sends and reads acknowledgements in `pump`. Faults are
/// returned, since what to do about them is the caller's decision. Only `keep_alive` may be called
/// from another thread.
class Pipeline {
 public:
  /// With `never`, a packet's data is let go once it is sent, and `open` needs all acknowledged.
  enum class Resending : std::uint8_t { possible, never };

  explicit Pipeline(DataNodes& datanodes, Resending resending = Resending::possible)
      : datanodes_(datanodes), resending_(resending) {}

  /// Forgets all packets, for a block that holds `length` bytes.
  void start_block(std::uint64_t length);
  /// Connects to `block.replicas`. Whatever is unacknowledged will be sent again.
  std::optional<PipelineFault> open(const LocatedBlock& block, const WriteSetup& setup);
  void close();

  /// Queues a packet; its sequence number is given here.
  void push(PacketHeader header, std::string data, const Checksum& checksum);
  /// Sends all that is queued, and waits until at most `max_unacknowledged` packets remain.
  /// A fault closes the pipeline.
  std::optional<PipelineFault> pump(std::size_t max_unacknowledged);
  /// Keeps DataNodes from giving up on an idle writer. Never blocks or throws.
  void keep_alive();

  /// The block's length on every node.
  [[nodiscard]] std::uint64_t acknowledged() const;
  /// What no node can have more than.
  [[nodiscard]] std::uint64_t queued() const;
  /// How many packets are kept.
  [[nodiscard]] std::size_t unacknowledged() const;
  /// The least time that this chain has taken to answer: its distance, without its queues.
  [[nodiscard]] Clock::duration round_trip() const;
  /// An empty string, with the capacity of an acknowledged packet if there is one.
  std::string spare_buffer();

 private:
  struct Packet {
    std::int64_t sequence = 0;
    std::uint64_t end = 0;
    std::string prefix;
    std::string data;
    Deadline sent_at;
  };

  void exchange();
  void send_what_fits();
  void on_ack(const Ack& ack);
  void recycle(Packet& packet);
  [[nodiscard]] bool has_output() const;
  [[nodiscard]] Deadline next_heartbeat() const;

  DataNodes& datanodes_;
  const Resending resending_;
  mutable std::mutex mutex_;
  std::unique_ptr<net::Stream> stream_;
  std::vector<Replica> nodes_;
  std::optional<PipelineFault> fault_;

  /// Unacknowledged, oldest first. The first `sent_packets_` are on the wire, and `sent_bytes_` of
  /// the next.
  std::deque<Packet> packets_;
  std::size_t sent_packets_ = 0;
  std::size_t sent_bytes_ = 0;
  /// What is left to send of a heartbeat. It goes before any packet.
  std::string heartbeat_;
  Deadline last_sent_;
  Clock::duration round_trip_{};
  /// The packet that ends the block has been queued.
  bool ends_block_ = false;
  std::int64_t next_sequence_ = 0;
  std::uint64_t acknowledged_ = 0;
  std::vector<std::string> spare_buffers_;
};

}  // namespace howdah::hadoop
