#include "hadoop/client/small_blocks.h"

#include <algorithm>

#include "base/log.h"
#include "hadoop/datanode/packet.h"
#include "hadoop/datanode/transfer.h"

namespace howdah::hadoop {
namespace {

/// A DataNode serves a connection's requests one after another, on one thread and so from one disk
/// at a time. They also must fit the socket's buffers, since none is answered to us meanwhile.
constexpr std::size_t max_blocks_in_lane = 32;
/// Connections are made one after another. For more, FileReaders in parallel are quicker.
constexpr std::size_t max_new_connections = 3;
constexpr std::size_t read_ahead_bytes = std::size_t{64} << 10U;

/// The blocks that one connection is asked for.
struct Lane {
  const Replica* node = nullptr;
  std::vector<std::size_t> blocks;
  std::unique_ptr<net::Stream> stream;
};

/// It does not `expect` the bytes: many short segments that lie unread are acknowledged 40 ms late.
std::string receive_block(net::Stream& stream, std::uint64_t length) {
  const Checksum checksum = receive_read_start(stream, 0).checksum;
  std::string bytes;
  bytes.reserve(length);
  for (std::int64_t sequence = 0;; ++sequence) {
    const ReceivedPacket packet = receive_packet(stream, checksum);
    if (packet.header.last && packet.data.empty() && bytes.size() == length) return bytes;
    if (packet.header.sequence != sequence || packet.header.offset != bytes.size() ||
        packet.data.empty() || packet.data.size() > length - bytes.size()) {
      fail(ErrorCode::protocol, "{} did not send the block that it was asked for", stream.peer());
    }
    bytes += packet.data;
  }
}

class Fetch {
 public:
  Fetch(Session& session, std::span<const LocatedBlock* const> blocks)
      : session_(session),
        blocks_(blocks),
        contents_(blocks.size()),
        suspects_(session.read_suspects.list()) {}

  std::vector<std::optional<std::string>> run() && {
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      if (blocks_[index] != nullptr) assign(index);
    }
    std::ranges::stable_sort(lanes_, std::greater(),
                             [](const Lane& lane) { return lane.blocks.size(); });
    for (Lane& lane : lanes_) try_step(lane, &Fetch::ask);
    for (Lane& lane : lanes_) try_step(lane, &Fetch::receive);
    return std::move(contents_);
  }

 private:
  void assign(std::size_t index) {
    const std::vector<Replica>& replicas = blocks_[index]->replicas;
    const auto nearest = std::ranges::find_if(
        replicas, [&](const Replica& replica) { return !includes(suspects_, replica); });
    if (nearest == replicas.end()) return;
    const auto lane = std::ranges::find_if(lanes_, [&](const Lane& it) {
      return it.node->uuid == nearest->uuid && it.blocks.size() < max_blocks_in_lane;
    });
    (lane == lanes_.end() ? lanes_.emplace_back(&*nearest) : *lane).blocks.push_back(index);
  }

  void try_step(Lane& lane, void (Fetch::*step)(Lane&)) {
    if (includes(suspects_, *lane.node)) return;
    const Result<void> done = attempt([&] { (this->*step)(lane); });
    if (done) return;
    throw_if_cancelled();
    log_line("leaving a replica: {}", done.error().message());
    lane.stream.reset();
    // Any other failure is quickly met again, by a reader that knows what to make of it.
    if (!failed_with(done, ErrorCode::timeout)) return;
    suspects_.push_back(*lane.node);
    session_.read_suspects.add(*lane.node);
  }

  void ask(Lane& lane) {
    DataNodes& datanodes = session_.datanodes;
    lane.stream = datanodes.reuse(*lane.node);
    if (!lane.stream) {
      if (new_connections_++ >= max_new_connections) return;
      lane.stream = datanodes.connect(*lane.node, blocks_[lane.blocks.front()]->token);
    }
    std::string requests;
    for (const std::size_t index : lane.blocks)
      append_whole_read(requests, datanodes.client_name(), *blocks_[index]);
    lane.stream->read_ahead(read_ahead_bytes);
    lane.stream->send(requests);
  }

  void receive(Lane& lane) {
    if (!lane.stream) return;
    for (const std::size_t index : lane.blocks)
      contents_[index] = receive_block(*lane.stream, blocks_[index]->block.length);
    session_.datanodes.release(*lane.node, std::move(lane.stream));
  }

  Session& session_;
  std::span<const LocatedBlock* const> blocks_;
  std::vector<std::optional<std::string>> contents_;
  std::vector<Replica> suspects_;
  std::vector<Lane> lanes_;
  std::size_t new_connections_ = 0;
};

}  // namespace

std::vector<std::optional<std::string>> fetch_small_blocks(
    Session& session, std::span<const LocatedBlock* const> blocks) {
  return Fetch(session, blocks).run();
}

}  // namespace howdah::hadoop
