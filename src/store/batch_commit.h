#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "store/writer.h"

namespace howdah {

struct Renaming {
  std::string from;
  std::string to;
  bool overwrite = false;
};

/// What a Store also is if many files can share the waits for its disk. Each has its own result.
class BatchCommit {
 public:
  virtual ~BatchCommit() = default;

  /// Whether that pays for files in `directory`, which need not exist yet.
  virtual bool commits_together(const std::string& directory) = 0;
  /// `Writer::commit`, for writers that this store's `create` gave.
  virtual std::vector<Result<void>> commit_several(std::span<Writer* const> files) = 0;
  /// `Store::rename`. Once begun, it is not cancelled.
  virtual std::vector<Result<void>> rename_several(std::span<const Renaming> renamings) = 0;
};

}  // namespace howdah
