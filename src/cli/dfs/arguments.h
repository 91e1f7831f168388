// A command's words, read by the rules of Hadoop's shell.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace howdah::cli::dfs {

/// By their names without the dash. One that takes no value has an empty one.
using Flags = std::map<std::string, std::string, std::less<>>;

struct Syntax {
  /// Names without the dash, separated by spaces.
  std::string_view flags;
  std::string_view flags_with_value;
  /// How many words must be left.
  std::size_t least = 1;
  std::size_t most = std::numeric_limits<std::size_t>::max();
  /// Unknown flags stay among those words.
  bool keeps_unknown = false;
};

/// The words that are not read yet. What is wrong with them is a `misuse`.
struct Arguments {
  std::deque<std::string> words;

  /// Takes the flags that come before the first other word, or before "--".
  Flags take_flags(const Syntax& syntax);
  /// These two take a flag, given with its dash, from anywhere before "--".
  bool take_anywhere(std::string_view flag);
  std::optional<std::string> take_value_anywhere(std::string_view flag);

  std::string take_first();
  std::string take_last();
};

/// A decimal number that fits `bits`, with its sign; nothing otherwise.
std::optional<std::int64_t> parse_number(std::string_view text, unsigned bits);
/// The same, or a `misuse`.
std::int64_t require_number(std::string_view text, unsigned bits);

}  // namespace howdah::cli::dfs
