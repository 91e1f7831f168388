#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "rows/bytes/buffer.h"
#include "rows/bytes/source.h"
#include "rows/row.h"
#include "rows/text/layout.h"

namespace howdah::rows {

/// Whole rows of one file, as text. It can be parsed without the chunks around it.
struct Chunk {
  /// Ends with a line end.
  Buffer bytes;
  /// Where the rows start: what comes before, such as a header, has been taken.
  std::size_t begin = 0;
  std::string file;
  /// Of the first of `bytes`, from 1.
  std::uint64_t first_line = 1;
  /// Set for a piece from the middle of a file: finds how many lines `first_line` leaves out.
  std::function<std::uint64_t()> uncounted_lines;
  /// No less than the number of rows.
  std::size_t lines = 0;
  /// How much text came before it.
  std::uint64_t position = 0;

  [[nodiscard]] std::string_view text() const { return bytes.view().substr(begin); }
  /// The line of the file for one that is counted like `first_line`.
  [[nodiscard]] std::uint64_t true_line(std::uint64_t line) const {
    return uncounted_lines ? uncounted_lines() + line : line;
  }
  /// `bad`, found in `text()`, with its file and line.
  [[nodiscard]] Error locate(const BadRow& bad) const;
};

/// Cuts text at row ends. It follows every quote from the start of the file, so it never guesses.
class Chunker {
 public:
  Chunker(std::unique_ptr<Source> text, std::string file, Layout layout, std::uint64_t first_line)
      : text_(std::move(text)),
        file_(std::move(file)),
        layout_(std::move(layout)),
        line_(first_line) {}

  /// Fills `chunk` with about `size` bytes, or with one longer row. False at the end. Throws
  /// `limit` on a row past `max_row_bytes`.
  bool next(Chunk& chunk, std::size_t size);

  /// How much text the chunks so far have covered.
  [[nodiscard]] std::uint64_t position() const { return position_; }

 private:
  void read(Buffer& bytes, std::size_t count);

  std::unique_ptr<Source> text_;
  std::string file_;
  Layout layout_;
  std::uint64_t line_;
  std::uint64_t position_ = 0;
  /// The start of a row that the last chunk could not finish.
  Buffer rest_;
  /// The last chunk ended with a CR, whose LF may be still to come.
  bool awaits_lf_ = false;
  bool ended_ = false;
};

/// The line ends in `text`, with CRLF as one.
std::size_t count_lines(std::string_view text);

}  // namespace howdah::rows
