#include "base/glob/hadoop_syntax.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace howdah {
namespace {

using Kind = GlobToken::Kind;
constexpr std::size_t max_spread = 100'000;
constexpr std::size_t max_spread_bytes = std::size_t{64} << 20;
/// The matcher's memory grows with the square of this.
constexpr std::size_t max_name_pattern = 32768;

class Parser {
 public:
  explicit Parser(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  HadoopGlob parse() {
    HadoopGlob glob;
    while (!rest_.empty()) {
      glob.tokens.push_back(read_token());
      glob.has_wildcard |= glob.tokens.back().kind != Kind::character;
    }
    if (open_groups_ > 0) refuse("Unclosed group");
    return glob;
  }

 private:
  [[noreturn]] void refuse(std::string_view fault) const {
    fail(ErrorCode::usage, "Illegal file pattern: error parsing regexp: {} at pos {}: `{}`", fault,
         pattern_.size() - rest_.size(), pattern_);
  }

  bool skip(char mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  char32_t read_character() {
    if (skip('\\') && rest_.empty()) refuse("Missing escaped character");
    return take_character(rest_);
  }

  GlobToken read_token() {
    if (skip('*')) return {.kind = Kind::star};
    if (skip('?')) return {.kind = Kind::set, .negated = true};
    if (skip('[')) return read_set();
    if (skip('{')) {
      ++open_groups_;
      return {.kind = Kind::open};
    }
    if (open_groups_ > 0 && skip(',')) return {.kind = Kind::next};
    if (open_groups_ > 0 && skip('}')) {
      --open_groups_;
      return {.kind = Kind::close};
    }
    return {.character = read_character()};
  }

  /// Reads on from after a '['. A ']' that comes first is a member.
  GlobToken read_set() {
    GlobToken set{.kind = Kind::set, .negated = skip('!') || skip('^')};
    while (set.ranges.empty() || !skip(']')) {
      if (rest_.empty() || rest_.starts_with('[')) refuse("Unclosed character class");
      const char32_t first = read_character();
      const bool is_range = rest_.size() > 1 && rest_[1] != ']' && skip('-');
      const char32_t last = is_range ? read_character() : first;
      if (last < first) refuse("Illegal character range");
      set.ranges.emplace_back(first, last);
    }
    return set;
  }

  std::string_view pattern_;
  std::string_view rest_;
  std::size_t open_groups_ = 0;
};

/// Where the first outermost group that holds a '/' has its braces and commas. Empty if none does.
std::vector<std::size_t> group_with_slash(std::string_view pattern) {
  std::vector<std::size_t> marks;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char mark = pattern[at];
    if (mark == '\\') ++at;
    if (mark == '{' && depth++ == 0) marks = {at};
    if (mark == ',' && depth == 1) marks.push_back(at);
    if (mark != '}' || depth == 0) continue;
    if (--depth > 0) continue;
    marks.push_back(at);
    if (pattern.substr(marks.front(), at - marks.front()).contains('/')) return marks;
  }
  return {};
}

}  // namespace

HadoopGlob parse_hadoop_glob(std::string_view pattern) {
  if (pattern.size() > max_name_pattern) {
    fail(ErrorCode::limit, "a glob for one name may have {} bytes; give several arguments",
         max_name_pattern);
  }
  return Parser(pattern).parse();
}

std::vector<std::string> spread_hadoop_glob(std::string_view pattern) {
  std::vector<std::string> done;
  std::vector<std::string> left{std::string(pattern)};
  std::size_t bytes = 0;
  while (!left.empty()) {
    std::string one = std::move(left.back());
    left.pop_back();
    const std::vector<std::size_t> marks = group_with_slash(one);
    for (std::size_t i = marks.size(); i-- > 1;) {
      left.push_back(one.substr(0, marks.front()) +
                     one.substr(marks[i - 1] + 1, marks[i] - marks[i - 1] - 1) +
                     one.substr(marks.back() + 1));
      bytes += left.back().size();
      if (bytes > max_spread_bytes) {
        fail(ErrorCode::limit, "a glob's braces may stand for {} of paths; use wildcards",
             human_size(max_spread_bytes));
      }
    }
    if (marks.empty()) done.push_back(std::move(one));
    if (done.size() > max_spread) {
      fail(ErrorCode::limit, "a glob's braces may stand for {} paths; use wildcards", max_spread);
    }
  }
  return done;
}

std::string unquote_hadoop_glob(std::string_view pattern) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
    text += pattern[at];
  }
  return text;
}

}  // namespace howdah
