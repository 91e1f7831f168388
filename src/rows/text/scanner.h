// Finds the structure of text, 64 bytes at a time, with the best vector instructions of the CPU
// that it runs on. LF, CRLF and a lone CR each end a line. A quote opens a value only at the start
// of a field; elsewhere in an unquoted field it is an ordinary character.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "rows/text/layout.h"

namespace howdah::rows {

/// Scans one text from the start of a row, in consecutive pieces of any size.
class Scanner {
 public:
  explicit Scanner(const Layout& layout);

  struct Lines {
    /// Line ends, inside quotes too.
    std::size_t count = 0;
    /// The offset just past the last CR or LF outside quotes; 0 if there is none.
    std::size_t last_row_end = 0;
  };

  /// The line ends in `text` from `from` on. `text` must be followed by padding.
  Lines find_lines(std::string_view text, std::size_t from);

  /// Writes the offset of each delimiter and line end outside quotes, in `text` from `from` on, and
  /// returns their number. A CRLF counts as its CR. `text` must be followed by padding, and
  /// `offsets` must have room for one for each byte, and for `padding` more.
  std::size_t find_separators(std::string_view text, std::size_t from, std::uint32_t* offsets);

  [[nodiscard]] bool in_quotes() const { return state_.in_quotes != 0; }

  /// What can keep a delimiter from ending a field.
  enum class Rules : std::uint8_t {
    nothing,
    /// They hide line ends too.
    double_quotes,
    backslash,
    /// A backslash escapes a quote. A line end is a separator even inside them, and what is found
    /// after such a line means nothing.
    single_quotes,
  };

  /// What one piece leaves for the next. Each flag is 0 or 1.
  struct State {
    char delimiter;
    Rules rules;
    std::uint64_t in_quotes = 0;
    /// The last byte was a separator or a closing quote, so a quote now would open.
    std::uint64_t may_open = 1;
    std::uint64_t after_cr = 0;
    /// The last byte was a backslash that escapes the next.
    std::uint64_t after_escape = 0;
  };

 private:
  State state_;
};

/// The instruction sets, as Highway numbers them, that the scanner can use on this CPU.
std::vector<std::int64_t> scanner_targets();

}  // namespace howdah::rows
