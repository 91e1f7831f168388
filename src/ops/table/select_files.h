#pragma once

#include <string>
#include <vector>

#include "base/glob.h"
#include "ops/table/commit_format.h"
#include "rows/bytes/file_kind.h"

namespace howdah::table {

struct Selection {
  bool hidden = false;
  bool recursive = false;
  GlobSet globs = GlobSet();
  /// The one that the user named, whose extension is then not refused.
  const rows::Codec* codec = nullptr;
};

struct TableFile {
  std::string path;
  /// The directories that lead to it from the root.
  std::string below;
  /// For a link, this is about the link.
  Listed listed;
};

/// The files that hold the rows of `root`, in the order to read them. Links to files
/// are kept under their own names. What can be refused by its name alone is refused here.
std::vector<TableFile> select_files(const Location& root, const Selection& selection);

}  // namespace howdah::table
