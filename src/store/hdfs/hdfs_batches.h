#pragma once

#include "store/batch_opening.h"
#include "store/hdfs/hdfs_calls.h"

namespace howdah {

/// Each file is looked up by a call of its own, although a listing can bring locations along: only
/// that call checks the right to read, gives block tokens, and is audited as a read.
class HdfsBatchOpening : public BatchOpening {
 public:
  explicit HdfsBatchOpening(const HdfsCalls& calls) : calls_(calls) {}

  std::vector<FoundFile> open_several(std::span<const std::string> paths,
                                      std::uint64_t small) override;

 private:
  std::vector<Result<hadoop::FileLayout>> locate_several(std::span<const std::string> paths);

  HdfsCalls calls_;
};

}  // namespace howdah
