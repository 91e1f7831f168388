#include "hadoop/client/file_reader.h"

#include <algorithm>

#include "base/log.h"
#include "hadoop/client/read_retries.h"
#include "hadoop/datanode/replica_reader.h"
#include "hadoop/erasure/coder.h"
#include "hadoop/erasure/group_reader.h"
#include "hadoop/rpc/awaited.h"

namespace howdah::hadoop {
namespace {

/// How much of an unfinished block can be read; none if its DataNodes cannot say.
std::optional<std::uint64_t> ask_visible_length(Session& session, const LocatedBlock& block,
                                                Failures& failures) {
  for (const Replica& replica : in_order_to_try(session, block.replicas)) {
    auto length = attempt([&] { return session.datanodes.visible_length(replica, block); });
    if (length && *length) return *length;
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
    for (Rounds rounds(session_.settings);; relocate(session_, path_, block_)) {
      const std::uint64_t start = position_;
      Failures failures;
      for (const Replica& replica : in_order_to_try(session_, block_.replicas)) {
        auto read = read_from(replica);
        if (read) return report_corrupt_replicas(replica);
        failures.add(read.error());
        log_line("{}: leaving a replica: {}", path_, read.error().message());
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

FileLayout locate(Session& session, const std::string& path) {
  const AwaitedCalls awaited;
  auto locating = session.namenode.locate(path);
  session.server_defaults();  // Needed to reach a DataNode; this way it shares the round trip.
  return locating.get();
}

/// The file's layout, with the readable part of an unfinished block as its last block.
FileLayout locate_readable(Session& session, const std::string& path, FileLayout layout) {
  for (Rounds rounds(session.settings);; layout = locate(session, path)) {
    if (layout.encoding.erasure) require_supported(*layout.encoding.erasure);
    if (!layout.open_block) return layout;
    if (layout.encoding.erasure) {
      fail(ErrorCode::busy,
           "an erasure-coded file cannot be read while it is being written; wait for its writer "
           "or, if that has died, run `hdfs debug recoverLease`");
    }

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

FileReader::FileReader(std::shared_ptr<Cluster> cluster, std::string path,
                       std::optional<FileLayout> found)
    : cluster_(std::move(cluster)), path_(std::move(path)) {
  Session& session = cluster_->session();
  FileLayout layout =
      locate_readable(session, path_, found ? *std::move(found) : locate(session, path_));
  size_ = layout.length;
  may_grow_ = layout.is_open || layout.open_block.has_value();
  blocks_ = std::move(layout.blocks);
  erasure_ = std::move(layout.encoding.erasure);
  if (const auto& encryption = layout.encoding.encryption) {
    key_ = session.zones.unlock(*encryption);
  }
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

bool FileReader::is_bound_by_cipher() const {
  if (erasure_) return false;  // Its blocks come side by side as it is.
  Session& session = cluster_->session();
  const std::vector<Protection>& accepted = session.settings.datanodes.transfer_protection;
  return session.server_defaults().encrypt_transfer ||
         (!accepted.empty() && accepted.front() != Protection::authentication);
}

void FileReader::stream(std::uint64_t offset, std::uint64_t length, const Sink& sink) const {
  if (!has_range(offset, length)) {
    fail(ErrorCode::usage, "{} bytes at offset {} lie outside its {} bytes", length, offset, size_);
  }
  if (!key_) return stream_stored(offset, length, sink);
  Cipher cipher = key_->cipher_at(offset);
  stream_stored(offset, length, [&](std::string_view bytes) { pass_through(cipher, bytes, sink); });
}

void FileReader::stream_stored(std::uint64_t offset, std::uint64_t length, const Sink& sink) const {
  while (length > 0) {
    const LocatedBlock& located =
        *std::prev(std::ranges::upper_bound(blocks_, offset, {}, &LocatedBlock::offset));
    const std::uint64_t within = offset - located.offset;
    const std::uint64_t count = std::min(length, located.block.length - within);
    if (erasure_) {
      read_group(cluster_->session(), path_, *erasure_, located, within, count, sink);
    } else {
      BlockRead(cluster_->session(), path_, located, within, count, sink).run();
    }
    offset += count;
    length -= count;
  }
}

}  // namespace howdah::hadoop
