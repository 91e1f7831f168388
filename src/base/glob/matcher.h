// Matching, apart from any one glob syntax: a parser turns its text into these tokens.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace howdah {

struct GlobToken {
  enum class Kind : std::uint8_t {
    character,  ///< `character` itself.
    set,        ///< One character other than '/' that is in `ranges`, or not if `negated`.
    star,       ///< Any run of characters without '/'.
    anything,   ///< Any run of characters.
    open,       ///< Begins a group of alternatives; groups may nest.
    next,       ///< Separates two alternatives.
    close,
  };
  Kind kind = Kind::character;
  char32_t character = 0;
  bool negated = false;
  std::vector<std::pair<char32_t, char32_t>> ranges;
};

using GlobTokens = std::vector<GlobToken>;

/// Removes the first character of non-empty `text` and returns it. A byte that is not UTF-8 is a
/// character of its own, equal to no other.
char32_t take_character(std::string_view& text);

/// Matches whole paths, in time proportional to the path's length times the pattern's at worst.
/// Thread-safe.
class GlobMatcher {
 public:
  /// Every group in `tokens` must be closed.
  explicit GlobMatcher(const GlobTokens& tokens);

  [[nodiscard]] bool matches(std::string_view path) const;

  /// Whether some path below `directory` could match. Empty stands for the top.
  [[nodiscard]] bool may_match_below(std::string_view directory) const;

  /// Whether the pattern ends in `anything` at a place that takes every path below `directory`.
  [[nodiscard]] bool matches_all_below(std::string_view directory) const;

 private:
  /// A set of positions in the pattern, one bit each; the one past the last token is a match.
  using Word = std::uint64_t;
  class States;

  void link(const GlobTokens& tokens);
  [[nodiscard]] States run(std::string_view path, bool into_directory) const;
  void advance(const States& from, char32_t character, States& to) const;

  GlobTokens tokens_;
  std::size_t words_;
  /// For each position, the set of those it stands for before another character is read.
  std::vector<Word> reach_;
};

}  // namespace howdah
