#include "base/glob/syntax.h"

#include <algorithm>
#include <clocale>
#include <cwctype>

#include "base/error.h"
#include "base/text.h"

namespace howdah {
namespace {

using Kind = GlobToken::Kind;

/// The lower and upper case of a character, whatever the process's locale.
std::pair<char32_t, char32_t> both_cases(char32_t character) {
  if (character < 0x80) {
    const char32_t lower = character | 0x20U;
    if (lower < 'a' || lower > 'z') return {character, character};
    return {lower, lower - 0x20};
  }
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr) return {character, character};
  return {towlower_l(character, unicode), towupper_l(character, unicode)};
}

void ignore_case(GlobToken& token) {
  if (token.kind == Kind::character) {
    const char32_t own = token.character;
    const auto [lower, upper] = both_cases(own);
    if (lower == upper) return;
    token = {.kind = Kind::set, .ranges = {{own, own}, {lower, lower}, {upper, upper}}};
    return;
  }
  for (const auto& [first, last] : std::vector(token.ranges)) {
    const auto [first_lower, first_upper] = both_cases(first);
    const auto [last_lower, last_upper] = both_cases(last);
    token.ranges.emplace_back(first_lower, last_lower);
    token.ranges.emplace_back(first_upper, last_upper);
  }
}

class Parser {
 public:
  explicit Parser(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  ParsedGlob parse() {
    glob_.excludes = skip("!");
    glob_.absolute = rest_.starts_with('/');
    glob_.anchored = skip("./");
    if (rest_.size() > 1 && rest_.ends_with('/')) {
      glob_.only_directories = true;
      rest_.remove_suffix(1);
    }
    check_parts();
    glob_.anchored = glob_.anchored || rest_.contains('/');
    while (!rest_.empty()) {
      if (!in_group_ && at_spared_endings()) {
        read_spared_endings();
      } else {
        read_token(glob_.tokens);
      }
    }
    if (in_group_) refuse("a '{' is not closed; write \\{ for the character itself");
    return std::move(glob_);
  }

 private:
  [[noreturn]] void refuse(std::string_view fault) const {
    fail(ErrorCode::usage, "glob '{}': {}", pattern_, fault);
  }

  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  /// Such a pattern matches nothing; as an exclusion it would silently protect nothing.
  void check_parts() const {
    const auto parts = split(rest_.substr(glob_.absolute ? 1 : 0), '/');
    if (parts.empty()) refuse("the pattern is empty; write '*' for every name");
    if (rest_.contains("://")) refuse("a pattern has no scheme or host; begin it with the '/'");
    for (const std::string_view part : parts) {
      if (part.empty() || part == "." || part == "..") {
        refuse("no path has an empty, '.' or '..' part; leave it out");
      }
    }
  }

  void read_token(GlobTokens& tokens) {
    const bool at_name_start = std::exchange(at_name_start_, false);
    if (at_name_start && skip("**/")) {
      std::ranges::copy(any_directories(), std::back_inserter(tokens));
      at_name_start_ = true;
    } else if (skip("**")) {
      tokens.push_back({.kind = Kind::anything});
    } else if (skip("*")) {
      tokens.push_back({.kind = Kind::star});
    } else if (skip("?")) {
      tokens.push_back({.kind = Kind::set, .negated = true});
    } else if (skip("[")) {
      tokens.push_back(read_set());
    } else if (skip("{")) {
      if (in_group_) refuse("groups cannot be nested; give the pattern several times instead");
      in_group_ = true;
      at_name_start_ = group_at_name_start_ = at_name_start;
      tokens.push_back({.kind = Kind::open});
    } else if (in_group_ && skip(",")) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
      at_name_start_ = group_at_name_start_;
      tokens.push_back({.kind = Kind::next});
    } else if (in_group_ && skip("}")) {
      in_group_ = false;
      tokens.push_back({.kind = Kind::close});
    } else {
      if (skip("\\") && rest_.empty()) refuse(R"(it ends in '\'; write \\ for a backslash)");
      tokens.push_back({.character = take_character(rest_)});
      at_name_start_ = tokens.back().character == '/';
    }
  }

  /// Reads on from after a '['.
  GlobToken read_set() {
    GlobToken set{.kind = Kind::set, .negated = skip("!")};
    const std::size_t end = rest_.find(']');
    if (end == std::string_view::npos) {
      refuse("a '[' is not closed; write \\[ for the character itself");
    }
    std::string_view members = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    if (members.empty()) refuse("the brackets are empty; write \\] outside them for a ']'");
    if (members.contains('/')) refuse("brackets match within a name, so they cannot hold '/'");
    bool may_start_range = false;
    while (!members.empty()) {
      const char32_t member = take_character(members);
      if (member != '-' || set.ranges.empty() || members.empty()) {
        set.ranges.emplace_back(member, member);
        may_start_range = true;
        continue;
      }
      const char32_t last = take_character(members);
      if (!may_start_range || last < set.ranges.back().first) {
        refuse("a range must rise, as in [a-z]; put a literal '-' first");
      }
      set.ranges.back().second = last;
      may_start_range = false;
    }
    return set;
  }

  /// Whether all that is left is `[!{...}]`.
  [[nodiscard]] bool at_spared_endings() const {
    return rest_.starts_with("[!{") && rest_.find("}]") == rest_.size() - 2;
  }

  void read_spared_endings() {
    if (glob_.excludes) refuse("it excludes twice; leave out the first '!' or the final [!{...}]");
    if (at_name_start_) refuse("[!{...}] only narrows what is before it; write *[!{...}]");
    rest_ = rest_.substr(2, rest_.size() - 3);
    GlobTokens& endings = glob_.spared_endings;
    read_token(endings);
    while (in_group_ && !rest_.empty()) read_token(endings);
    if (!rest_.empty()) refuse("a final [!{...}] holds one group, as in *[!{.pdf,.tmp}]");
    std::ranges::for_each(endings, ignore_case);
  }

  std::string_view pattern_;
  std::string_view rest_;
  ParsedGlob glob_;
  bool in_group_ = false;
  bool at_name_start_ = true;
  bool group_at_name_start_ = false;
};

}  // namespace

ParsedGlob parse_glob(std::string_view pattern) {
  if (pattern.size() > max_glob_bytes) {
    fail(ErrorCode::usage, "a glob of {} bytes is longer than the limit of {}; split it in several",
         pattern.size(), max_glob_bytes);
  }
  return Parser(pattern).parse();
}

GlobTokens any_directories() {
  return {{.kind = Kind::open},
          {.kind = Kind::next},
          {.kind = Kind::anything},
          {.character = '/'},
          {.kind = Kind::close}};
}

}  // namespace howdah
