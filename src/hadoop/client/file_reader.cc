#include "hadoop/client/file_reader.h"

#include <algorithm>

#include "base/backoff.h"
#include "hadoop/datanode/replica_reader.h"

namespace howdah::hadoop {
namespace {

/// Why the replicas of a block could not be used.
class Failures {
 public:
  void add(Error error) {
    if (error.code() == ErrorCode::cancelled) throw std::move(error);
    errors_.push_back(std::move(error));
  }

  [[nodiscard]] bool empty() const { return errors_.empty(); }

  [[nodiscard]] bool all(ErrorCode code) const {
    return !empty() &&
           std::ranges::all_of(errors_, [&](const Error& e) { return e.code() == code; });
  }

  [[nodiscard]] bool lost_connections() const {
    return std::ranges::any_of(errors_, &Error::lost_connection);
  }

  [[nodiscard]] Error summary(const LocatedBlock& block) const {
    std::string message =
        fmt::format("cannot read block {} at offset {}", block.block.id, block.offset);
    if (empty()) return {ErrorCode::unavailable, message + ": no live DataNode holds it"};
    for (const Error& error : errors_) message += "; " + error.message();
    return {errors_.back().code(), std::move(message)};
  }

 private:
  std::vector<Error> errors_;
};

/// The rounds in which all replicas of a block are tried, with pauses between them.
class Rounds {
 public:
  explicit Rounds(const Settings& settings) : settings_(settings) {}

  /// After a round has failed: waits, or throws if that was the last.
  void next(const Failures& failures, const LocatedBlock& block) {
    // Locations or tokens may simply be old, so the second round starts at once. Waiting mends
    // neither corrupt data nor what has already been waited for.
    const bool hopeless = failures.all(ErrorCode::corrupt) || failures.all(ErrorCode::timeout);
    if (round_ < settings_.read_rounds && (!hopeless || round_ == 0)) {
      sleep_for(with_jitter(settings_.read_pause * round_++));
    } else if (failures.lost_connections() && retries_++ < settings_.rpc.retries) {
      sleep_for(settings_.rpc.retry_interval);
    } else {
      throw failures.summary(block);
    }
  }

  void restart() { round_ = 0; }

 private:
  const Settings& settings_;
  unsigned round_ = 0;
  unsigned retries_ = 0;
};

std::vector<Replica> in_order_to_try(Session& session, std::vector<Replica> replicas) {
  const std::vector<Replica> suspects = session.read_suspects.list();
  std::ranges::stable_partition(replicas, [&](const Replica& r) { return !includes(suspects, r); });
  return replicas;
}

/// How much of an unfinished block can be read; none if its DataNodes cannot say.
std::optional<std::uint64_t> ask_visible_length(Session& session, const LocatedBlock& block,
                                                Failures& failures) {
  for (const Replica& replica : in_order_to_try(session, block.replicas)) {
    auto length = attempt([&] { return session.datanodes.visible_length(replica, block); });
    if (length && *length) return **length;
    if (!length) failures.add(std::move(length).error());
  }
  // No node has heard of it: the writer has been given the block, and has not begun it.
  if (failures.empty() && block.block.length == 0) return 0;
  return std::nullopt;
}

/// Reads one range of one block, through all that can go wrong with its replicas.
class BlockRead {
 public:
  BlockRead(Session& session, const std::string& path, LocatedBlock block, std::uint64_t offset,
            std::uint64_t length, const FileReader::Sink& sink)
      : session_(session),
        path_(path),
        block_(std::move(block)),
        position_(offset),
        end_(offset + length),
        sink_(sink) {}

  void run() {
    for (Rounds rounds(session_.settings);; relocate()) {
      const std::uint64_t start = position_;
      Failures failures;
      for (const Replica& replica : in_order_to_try(session_, block_.replicas)) {
        auto read = read_from(replica);
        if (read) return report_corrupt_replicas(replica);
        failures.add(read.error());
        // An expired token is no fault of the node's.
        if (!failed_with(read, ErrorCode::permission_denied)) session_.read_suspects.add(replica);
        if (failed_with(read, ErrorCode::corrupt) && !includes(corrupt_, replica)) {
          corrupt_.push_back(replica);
        }
      }
      // DataNodes drop a reader that stalls, as one feeding a pager does; that is no failure.
      if (position_ > start) rounds.restart();
      rounds.next(failures, block_);
    }
  }

 private:
  /// Gives the replica's failure as a value, so that only the sink's errors are thrown.
  Result<void> read_from(const Replica& replica) {
    std::optional<ReplicaReader> reader;
    while (position_ < end_) {
      auto bytes = attempt([&] {
        if (!reader) {
          reader.emplace(session_.datanodes, block_, replica, position_, end_ - position_);
        }
        return reader->next();
      });
      if (!bytes) return std::unexpected(std::move(bytes).error());
      sink_(*bytes);
      position_ += bytes->size();
    }
    if (reader) reader->finish();
    return {};
  }

  /// The path may lead to another file by now, so the block is looked for by its id.
  void relocate() {
    auto found = session_.namenode.locate(path_).result();
    if (!failed_with(found, ErrorCode::not_found)) {
      FileLayout layout = unwrap(std::move(found));
      if (layout.open_block) layout.blocks.push_back(*std::move(layout.open_block));
      for (LocatedBlock& now : layout.blocks) {
        if (now.block.id != block_.block.id) continue;
        now.block.length = block_.block.length;
        block_ = std::move(now);
        return;
      }
    }
    fail(ErrorCode::changed, "the file was removed or replaced while it was being read");
  }

  /// Only once another replica has passed, so that a fault on this side never condemns good data.
  void report_corrupt_replicas(const Replica& good) {
    std::erase_if(corrupt_, [&](const Replica& replica) { return replica.uuid == good.uuid; });
    if (corrupt_.empty()) return;
    block_.replicas = std::move(corrupt_);
    std::ignore = session_.namenode.report_corrupt(block_).result();
  }

  Session& session_;
  const std::string& path_;
  LocatedBlock block_;
  std::uint64_t position_;
  std::uint64_t end_;
  const FileReader::Sink& sink_;
  std::vector<Replica> corrupt_;
};

/// The file's layout, with the readable part of an unfinished block as its last block.
FileLayout locate_readable(Session& session, const std::string& path) {
  for (Rounds rounds(session.settings);;) {
    auto locating = session.namenode.locate(path);
    session.server_defaults();  // Needed to reach a DataNode; this way it shares the round trip.
    FileLayout layout = locating.get();
    require_plain(layout.encoding);
    if (!layout.open_block) return layout;

    LocatedBlock& open = *layout.open_block;
    Failures failures;
    if (const auto length = ask_visible_length(session, open, failures)) {
      open.block.length = *length;
      layout.length = open.offset + *length;
      layout.blocks.push_back(std::move(open));
      return layout;
    }
    rounds.next(failures, open);
  }
}

}  // namespace

FileReader::FileReader(std::shared_ptr<Cluster> cluster, std::string path)
    : cluster_(std::move(cluster)), path_(std::move(path)) {
  FileLayout layout = locate_readable(cluster_->session(), path_);
  size_ = layout.length;
  has_open_block_ = layout.open_block.has_value();
  blocks_ = std::move(layout.blocks);
  std::uint64_t covered = 0;
  for (const LocatedBlock& located : blocks_) {
    if (located.offset != covered) fail(ErrorCode::protocol, "the NameNode lists blocks with gaps");
    covered += located.block.length;
  }
  if (covered < size_) {
    fail(ErrorCode::protocol, "the NameNode lists blocks for only {} of {} bytes", covered, size_);
  }
}

std::uint64_t FileReader::block_size() const {
  return blocks_.empty() ? 0 : blocks_.front().block.length;
}

void FileReader::stream(std::uint64_t offset, std::uint64_t length, const Sink& sink) const {
  if (offset > size_ || length > size_ - offset) {
    fail(ErrorCode::usage, "{} bytes at offset {} lie outside its {} bytes", length, offset, size_);
  }
  while (length > 0) {
    const LocatedBlock& located =
        *std::prev(std::ranges::upper_bound(blocks_, offset, {}, &LocatedBlock::offset));
    const std::uint64_t within = offset - located.offset;
    const std::uint64_t count = std::min(length, located.block.length - within);
    BlockRead(cluster_->session(), path_, located, within, count, sink).run();
    offset += count;
    length -= count;
  }
}

}  // namespace howdah::hadoop
