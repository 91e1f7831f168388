// Both syntaxes of globs, the matcher, and the pruning of a walk.
#include <set>

#include "base/glob.h"
#include "base/glob/hadoop_syntax.h"
#include "base/glob/syntax.h"
#include "base/text.h"
#include "fuzz/fuzzer.h"

namespace howdah::fuzz {
namespace {

using Kind = GlobToken::Kind;

/// Matches by trying every way, once.
class Reference {
 public:
  Reference(const GlobTokens& tokens, std::string_view path) : tokens_(tokens) {
    while (!path.empty()) path_ += take_character(path);
  }

  bool matches(std::size_t token = 0, std::size_t at = 0) {
    if (token == tokens_.size()) return at == path_.size();
    if (!tried_.emplace(token, at).second) return false;
    switch (tokens_[token].kind) {
      case Kind::open:
        for (; tokens_[token].kind != Kind::close; token = end_of_alternative(token)) {
          if (matches(token + 1, at)) return true;
        }
        return false;
      case Kind::next:
        return matches(end_of_alternative(token), at);
      case Kind::close:
        return matches(token + 1, at);
      case Kind::star:
      case Kind::anything:
        return matches(token + 1, at) || (takes(tokens_[token], at) && matches(token, at + 1));
      default:
        return takes(tokens_[token], at) && matches(token + 1, at + 1);
    }
  }

 private:
  [[nodiscard]] std::size_t end_of_alternative(std::size_t token) const {
    for (int depth = 0;;) {
      const Kind kind = tokens_[++token].kind;
      if (depth == 0 && (kind == Kind::next || kind == Kind::close)) return token;
      depth += static_cast<int>(kind == Kind::open) - static_cast<int>(kind == Kind::close);
    }
  }

  [[nodiscard]] bool takes(const GlobToken& token, std::size_t at) const {
    if (at == path_.size()) return false;
    if (token.kind == Kind::character) return path_[at] == token.character;
    if (token.kind != Kind::set) return token.kind == Kind::anything || path_[at] != '/';
    bool is_member = false;
    for (const auto& [low, high] : token.ranges) is_member |= path_[at] >= low && path_[at] <= high;
    return path_[at] != '/' && is_member != token.negated;
  }

  const GlobTokens& tokens_;
  std::u32string path_;
  std::set<std::pair<std::size_t, std::size_t>> tried_;
};

bool check_matcher(const GlobTokens& tokens, std::string_view path) {
  const bool matches = GlobMatcher(tokens).matches(path);
  require(matches == Reference(tokens, path).matches(), "the matcher agrees with the reference");
  return matches;
}

/// `delete` relies on these: a directory that is passed over, or removed whole, is judged by them.
void check_pruning(const GlobSet& globs, const std::string& relative) {
  const std::string path = "/top/" + relative;
  const GlobSubject entry{.relative = relative, .path = path};
  for (std::size_t end = 0; end != std::string::npos; end = relative.find('/', end + 1)) {
    const GlobSubject above{.relative = entry.relative.substr(0, end),
                            .path = entry.path.substr(0, end == 0 ? 4 : end + 5),
                            .is_directory = true};
    require(!globs.selects(entry) || globs.may_select_below(above), "a match is never pruned");
    require(!globs.excludes(entry) || globs.may_exclude_below(above), "an exclusion is foreseen");
  }
}

bool check_own_syntax(const std::vector<std::string>& patterns, const std::string& path) {
  const auto globs = unless_refused({ErrorCode::usage}, [&] { return GlobSet(patterns); });
  const auto is_name = [](std::string_view part) {
    return part.find_first_not_of('.') < part.size();
  };
  if (!globs || path.empty() || !std::ranges::all_of(split(path, '/'), is_name)) return false;
  require(GlobSet({quote_glob(path)}).selects({.relative = path}), "quoted text matches itself");
  check_pruning(*globs, path);
  return check_matcher(parse_glob(patterns.front()).tokens, path);
}

bool check_hadoops_syntax(const std::string& pattern, const std::string& path) {
  const auto glob = unless_refused({ErrorCode::usage}, [&] { return parse_hadoop_glob(pattern); });
  // More groups only multiply the time.
  if (std::ranges::count(pattern, ',') <= 8) {
    require(!spread_hadoop_glob(pattern).empty(), "a pattern stands for at least one");
  }
  if (!glob) return false;
  require(glob->has_wildcard || GlobMatcher(glob->tokens).matches(unquote_hadoop_glob(pattern)) ||
              !is_utf8(pattern),
          "a pattern without wildcards matches its own text");
  return check_matcher(glob->tokens, path);
}

bool check(Input input) {
  // The reference's time grows with the product of the two lengths.
  constexpr std::size_t longest = 300;
  const bool is_hadoops = input.below(2) == 1;
  const std::string path = input.field().substr(0, longest);
  std::vector<std::string> patterns{input.field().substr(0, longest)};
  if (is_hadoops) return check_hadoops_syntax(patterns.front(), path);
  if (!input.rest().empty()) patterns.push_back(input.field());
  return check_own_syntax(patterns, path);
}

std::vector<std::string> seeds() {
  return {choices({0}) + fields({"logs/2027/é.log", "**/20[0-9]?/*.{log, gz}", "!tmp/"}),
          choices({0}) + fields({"a/b.PDF", "./a/**[!{.pdf,.tmp}]", "/top/a/[!x-z]*"}),
          choices({0}) + fields({"a/k{1}/c", "{a,b}/k\\{1\\}/**", "!/top/a/*/c"}),
          choices({1}) + fields({"part-07", "part-{[^1-9]?,{x,y}*}"}),
          choices({1}) + fields({"a/b]*", "{a/b,c}[]]\\*"})};
}

const Registration registration({.name = "globs", .seeds = seeds, .check = check});

}  // namespace
}  // namespace howdah::fuzz
