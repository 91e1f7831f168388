#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/glob.h"

namespace howdah {

/// Which entries a copy is about, by their paths below its source.
class CopyFilter {
 public:
  CopyFilter(const std::vector<std::string>& globs, std::string source)
      : globs_(globs), source_(std::move(source)) {}

  [[nodiscard]] bool takes_all() const { return globs_.empty(); }
  /// Whether it matches, or a directory above it does, and it is not excluded.
  [[nodiscard]] bool takes(std::string_view relative, bool is_directory) const;
  [[nodiscard]] bool enters(std::string_view directory) const;

  /// Whether this is the name of a write that is not finished, of howdah's own, or of a trash.
  static bool is_no_data(std::string_view name);
  /// Whether this is the name of a directory in which a job of Hadoop, Spark or Hive keeps its
  /// output until it commits.
  static bool is_job_staging(std::string_view name);

 private:
  GlobSet globs_;
  std::string source_;
};

}  // namespace howdah
