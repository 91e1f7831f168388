#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hadoop/client/session.h"
#include "hadoop/client/write_window.h"
#include "hadoop/datanode/pipeline.h"

namespace howdah::hadoop {

/// The file's next block or block group, once the DataNodes have reported those before it.
LocatedBlock add_block(Session& session, const OpenFile& file, const std::optional<Block>& previous,
                       const std::vector<Replica>& excluded);

/// Writes the blocks of a replicated file, one after another, and rebuilds a block's pipeline when
/// one of its DataNodes fails. While it lives, the lease is renewed. One thread at a time.
class BlockWriter {
 public:
  /// `file` must outlive it.
  BlockWriter(Session& session, const OpenFile& file, Checksum checksum);
  ~BlockWriter();
  BlockWriter(const BlockWriter&) = delete;
  BlockWriter& operator=(const BlockWriter&) = delete;

  /// Whether a block has been begun and not finished.
  [[nodiscard]] bool is_open() const { return open_; }
  /// The file's last block as the NameNode must be told it; none if no block was touched.
  [[nodiscard]] const std::optional<Block>& finished() const { return finished_; }

  /// Whether bytes have been sent since the last sync.
  [[nodiscard]] bool has_sent() const { return has_sent_; }
  /// What packets must be cut for. `reopen` may change it.
  [[nodiscard]] const Checksum& checksum() const { return checksum_; }

  /// Begins the block that `append` left open, if there is one.
  void reopen();
  /// Begins the block that `append` left open, or else a new one.
  void begin();
  /// Sends `data` for this offset in the block, and waits only while the window is full.
  void send(std::uint64_t offset, std::string data, bool sync);
  /// Waits until every node has all that was sent, on its disk if `sync`, and the NameNode has the
  /// block on record.
  void drain(bool sync);
  /// Ends the block, on disk on every node.
  void finish();

  std::string spare_buffer() { return pipeline_.spare_buffer(); }

 private:
  void allocate();
  void pump(std::size_t max_unacknowledged);
  void rebuild(WriteStage stage, std::optional<PipelineFault> fault);
  bool wait_for_restart(const PipelineFault& fault, std::optional<Deadline>& until) const;
  void drop_node(const PipelineFault& fault);
  [[nodiscard]] bool wants_replacement() const;
  void replace_node(const std::optional<PipelineFault>& fault);
  bool adopt_chunk_size(const PipelineFault& fault);
  [[nodiscard]] WriteSetup setup(WriteStage stage, std::uint64_t new_stamp) const;

  Session& session_;
  const WriteSettings& settings_;
  const OpenFile& file_;
  Checksum checksum_;
  Pipeline pipeline_;
  WriteWindow window_;

  LocatedBlock block_;
  bool open_ = false;
  /// How many nodes the block began with.
  std::size_t initial_nodes_ = 0;
  /// Nodes that this block's pipeline has lost.
  std::vector<Replica> failed_;
  /// Whether the NameNode has the block, with its present stamp, on disk.
  bool persisted_ = false;
  /// Whether the last packet had the sync flag, and the pipeline has not been rebuilt since.
  bool synced_ = false;
  bool has_sent_ = false;
  /// No packet has been cut yet.
  bool may_change_checksum_ = false;
  /// Whether the file holds data that someone has been told is safe.
  bool promised_ = false;
  /// The block that `append` left open, until it is begun.
  std::optional<LocatedBlock> to_reopen_;
  std::optional<Block> finished_;
};

}  // namespace howdah::hadoop
