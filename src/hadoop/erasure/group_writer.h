#pragma once

#include <deque>
#include <optional>
#include <string>

#include "hadoop/client/session.h"
#include "hadoop/datanode/pipeline.h"
#include "hadoop/erasure/policy.h"

namespace howdah::hadoop {

/// Writes the block groups of a file, one after another, each block to one DataNode. A node that
/// fails is not replaced: the group goes on without its block, which the NameNode rebuilds later.
/// While it lives, the lease is renewed. One thread at a time.
class GroupWriter {
 public:
  /// `file` and `policy` must outlive it.
  GroupWriter(Session& session, const OpenFile& file, const ErasurePolicy& policy,
              Checksum checksum);
  ~GroupWriter();
  GroupWriter(const GroupWriter&) = delete;
  GroupWriter& operator=(const GroupWriter&) = delete;

  /// The data in the group that is being written.
  [[nodiscard]] std::uint64_t length() const { return length_; }
  /// The file's last group as the NameNode must be told it; none if there is none.
  [[nodiscard]] const std::optional<Block>& finished() const { return finished_; }

  /// Adds `packet` to a block, and leaves it empty. The first begins a group. Only a block's last
  /// packet may end within a checksum's chunk.
  void send(std::size_t index, std::string& packet);
  /// Ends the group, on disk on every node that is left.
  void finish();

 private:
  struct Part {
    explicit Part(DataNodes& datanodes) : pipeline(datanodes, Pipeline::Resending::never) {}

    Pipeline pipeline;
    /// Without a replica once it is lost.
    LocatedBlock located;
    /// Its node has a replica. That waits for the first byte, since an empty block must not exist.
    bool begun = false;

    [[nodiscard]] bool is_lost() const { return located.replicas.empty(); }
    [[nodiscard]] bool is_streaming() const { return begun && !is_lost(); }
  };

  void allocate();
  void begin(Part& part);
  bool open(Part& part, WriteStage stage, std::uint64_t new_stamp);
  bool pump_all(std::size_t max_unacknowledged);
  bool survives(Part& part, const std::optional<PipelineFault>& fault);
  std::uint64_t renew_tokens();
  void restamp();

  Session& session_;
  const OpenFile& file_;
  const ErasurePolicy& policy_;
  const Checksum checksum_;
  std::deque<Part> parts_;

  /// As the NameNode knows it.
  Block group_;
  std::uint64_t length_ = 0;
  Deadline tokens_issued_;
  /// Why parts of this group were lost.
  std::string causes_;
  std::optional<Block> finished_;
};

}  // namespace howdah::hadoop
