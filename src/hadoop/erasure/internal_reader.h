#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "hadoop/client/read_retries.h"
#include "hadoop/datanode/replica_reader.h"

namespace howdah::hadoop {

/// One block of a group, read in pieces of any size from whichever of its replicas works. Failures
/// are recorded and not thrown, since the group can do without the block. One thread at a time.
class InternalReader {
 public:
  /// `read_ahead` is the most that one system call brings.
  InternalReader(Session& session, LocatedBlock block, std::uint64_t read_ahead);
  InternalReader(const InternalReader&) = delete;
  InternalReader& operator=(const InternalReader&) = delete;
  ~InternalReader() = default;

  [[nodiscard]] const LocatedBlock& block() const { return block_; }
  /// No replica is left to try.
  [[nodiscard]] bool is_lost() const { return replica_ == block_.replicas.size(); }
  /// Its nodes were all out of reach a short while ago.
  [[nodiscard]] bool is_suspect() const { return suspect_; }
  [[nodiscard]] const std::vector<Error>& errors() const { return errors_; }
  /// The replicas that failed a checksum.
  [[nodiscard]] const std::vector<Replica>& corrupt() const { return corrupt_; }

  /// Sets the range that comes next, and keeps the connection if that is already bringing it.
  /// The part beyond the block's end is not asked of any node.
  void seek(std::uint64_t from, std::uint64_t to);
  [[nodiscard]] bool needs_connection() const { return !reader_ && position_ < end_ && !is_lost(); }
  /// Has a node start sending.
  void connect();

  /// Up to `limit` verified bytes, valid until the next call; none if the block is lost. Call it
  /// only while some of the range remains.
  std::string_view next(std::uint64_t limit);
  /// Fills `buffer`, with zeros beyond the block's end. False if the block is lost.
  bool read(std::span<char> buffer);
  /// Hands the connection back for reuse if its range was read to the end, or else drops it.
  void finish();

 private:
  void give_up_replica(Error error);

  Session& session_;
  std::uint64_t read_ahead_;
  LocatedBlock block_;
  bool suspect_ = false;
  std::size_t replica_ = 0;
  std::optional<ReplicaReader> reader_;
  /// Where `reader_` began.
  std::uint64_t start_ = 0;
  /// Of the next byte to give.
  std::uint64_t position_ = 0;
  std::uint64_t end_ = 0;
  /// Received, and not given yet.
  std::string_view pending_;
  std::vector<Error> errors_;
  std::vector<Replica> corrupt_;
};

}  // namespace howdah::hadoop
