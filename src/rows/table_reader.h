#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rows/bytes/source.h"
#include "rows/row_source.h"
#include "rows/text/chunker.h"
#include "rows/text/layout.h"
#include "rows/text/parser.h"

namespace howdah::rows {

struct Codec;

struct InputFile {
  /// For errors, and for its extension.
  std::string name;
  std::unique_ptr<Source> bytes;
  /// In place of `bytes`: what `open_text` has made of them.
  std::unique_ptr<Lookahead> text;
};

/// Opens the next file, once the one before has been dropped; nothing after the last. If
/// it has more later, reading goes on.
using NextFile = std::move_only_function<std::optional<InputFile>()>;

/// Small enough to stay in a core's cache, large enough to compress well.
inline constexpr std::size_t default_chunk_size = std::size_t{512} << 10;

/// How hard to look for signs that the delimiter or syntax is not the one assumed.
enum class DelimiterCheck : std::uint8_t { none, stored, user };

struct ReadOptions {
  Layout layout;
  /// Each file starts with a line of names.
  bool header = false;
  /// Names for the columns; they win over a header's.
  std::vector<std::string> columns;
  /// Empty for UTF-8.
  std::string encoding;
  /// The codec that the user named, if any; see `codec_of`.
  std::shared_ptr<const Codec> codec;
  /// Lines to pass over at the start of each file.
  std::uint64_t skip_lines = 0;
  DelimiterCheck delimiter_check = DelimiterCheck::none;
  std::size_t chunk_size = default_chunk_size;
  /// If not empty, text that is not UTF-8 is an error, with this as its mend.
  std::string_view utf8_advice;
  /// Bad rows are going to be set aside, and the first may be one of them.
  bool expects_bad_rows = false;
};

/// Reads files in order as one table: finds its columns, takes off headers, and gives the rest in
/// chunks. One thread at a time.
class TableReader final : public RowSource {
 public:
  /// Reads as far as the first row that is not blank.
  TableReader(NextFile files, ReadOptions options);

  [[nodiscard]] const Layout& layout() const { return options_.layout; }
  [[nodiscard]] const Columns& columns() const override { return columns_; }
  [[nodiscard]] bool is_blank() const override { return first_file_.empty(); }
  void read_as(const std::vector<ColumnType>& types) override { columns_.types = types; }
  std::unique_ptr<Lot> next(std::unique_ptr<Lot> used) override;

  /// False at the end. A chunk's `position` counts from the start of the first file.
  bool next(Chunk& chunk);

 private:
  bool read(Chunk& chunk);
  bool open_next_file();
  void take_first_row(Chunk& chunk);
  void learn_columns(const std::vector<std::string>& fields, bool are_names);

  NextFile files_;
  ReadOptions options_;
  Columns columns_;
  /// The file that told the columns, and its header.
  std::string first_file_;
  std::vector<std::string> first_header_;
  std::optional<FirstRow> usual_row_;
  std::optional<Chunker> chunker_;
  std::uint64_t earlier_files_size_ = 0;
  bool awaits_first_row_ = true;
  /// Blank lines before the first row are rows if it turns out to have one column.
  std::uint64_t leading_blanks_ = 0;
  std::optional<Chunk> first_chunk_;
};

}  // namespace howdah::rows
