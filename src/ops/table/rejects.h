#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/side_file.h"
#include "howdah/extract.h"
#include "howdah/load.h"
#include "rows/sift.h"
#include "rows/stored/stored_file.h"
#include "store/store.h"

namespace howdah::table {

/// The file of `--rejects`, if there is one.
class Rejects {
 public:
  /// Throws `usage` if the file cannot be written, lies in `directory`, or is one that the run
  /// reads or writes. `files` are those to extract, which links may lead to.
  Rejects(const LoadOptions& options, const Location& directory);
  Rejects(const ExtractOptions& options, const Location& directory,
          const std::vector<rows::StoredFile>& files);
  /// After a failure, writes the rows that came before it.
  ~Rejects();
  Rejects(const Rejects&) = delete;
  Rejects& operator=(const Rejects&) = delete;

  /// Empty if no file was asked for.
  rows::RejectSink sink();
  /// Writes out all rows, and returns their number. It must succeed before the good ones count.
  std::uint64_t finish();

 private:
  void open(const std::string& path, const Location& directory, const std::string& database,
            std::vector<std::string> in_use);
  void append_text(std::string_view text);
  void flush();

  std::optional<SideFile> file_;
  std::string pending_;
  std::uint64_t count_ = 0;
};

}  // namespace howdah::table
