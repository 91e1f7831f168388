#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace howdah {

/// A regular expression in Java's style. It works on Unicode characters; as in Java, `\w` and `\d`
/// are ASCII only, and `.` matches no line end. Copies are cheap, and it is thread-safe.
class Regex {
 public:
  /// Throws `usage` if the pattern is malformed, or uses what only Java has.
  explicit Regex(std::string_view pattern);

  /// Whether all of `text` matches. A byte that is not UTF-8 counts as one unknown character.
  /// Throws `limit` if the pattern backtracks without end.
  [[nodiscard]] bool matches(std::string_view text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// `text` with the first match of `pattern`, or `all` of them, replaced. "$1" is the first group.
std::string replace_matches(std::string_view text, std::string_view pattern,
                            std::string_view replacement, bool all);

/// The pattern that matches exactly `text`.
std::string quote_regex(std::string_view text);

}  // namespace howdah
