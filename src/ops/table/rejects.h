#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/side_file.h"
#include "howdah/rows.h"
#include "rows/sift.h"
#include "rows/stored/stored_file.h"
#include "store/store.h"

namespace howdah::table {

/// The file of `--rejects`, if there is one.
class Rejects {
 public:
  /// Throws `usage` if the file cannot be written, lies in `directory`, or is one of `in_use`: the
  /// local files that the run reads or writes.
  Rejects(const RowOptions& options, const Location& directory,
          const std::vector<std::string>& in_use);
  /// The same, and it may be none of the directory's `files` either, which links may lead to.
  Rejects(const RowOptions& options, const Location& directory,
          const std::vector<rows::StoredFile>& files, std::vector<std::string> in_use);
  /// After a failure, writes the rows that came before it.
  ~Rejects();
  Rejects(const Rejects&) = delete;
  Rejects& operator=(const Rejects&) = delete;

  /// Empty if no file was asked for.
  rows::RejectSink sink();
  /// Writes out all rows, and returns their number. It must succeed before the good ones count.
  std::uint64_t finish();

 private:
  void append_text(std::string_view text);
  void flush();

  std::optional<SideFile> file_;
  std::string pending_;
  std::uint64_t count_ = 0;
};

}  // namespace howdah::table
