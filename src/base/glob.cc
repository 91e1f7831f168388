#include "base/glob.h"

#include <algorithm>

#include "base/error.h"
#include "base/glob/syntax.h"

namespace howdah {
namespace {

using Kind = GlobToken::Kind;

GlobTokens operator+(GlobTokens first, const GlobTokens& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Matches what `tokens` do, and everything below that.
GlobMatcher with_contents(const GlobTokens& tokens) {
  return GlobMatcher(tokens + GlobTokens{{.kind = Kind::open},
                                         {.kind = Kind::next},
                                         {.character = '/'},
                                         {.kind = Kind::anything},
                                         {.kind = Kind::close}});
}

}  // namespace

std::string quote_glob(std::string_view text) {
  constexpr std::string_view special = R"(\*?[]{},! )";
  std::string quoted;
  for (const char character : text) {
    if (special.contains(character)) quoted += '\\';
    quoted += character;
  }
  return quoted;
}

GlobSet::GlobSet(const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) add(pattern);
  if (includes_.empty() && !patterns.empty()) {
    fail(ErrorCode::usage,
         "glob '{}' only excludes; add a pattern to exclude from, such as --glob '*'",
         patterns.front());
  }
}

void GlobSet::add(std::string_view pattern) {
  const ParsedGlob glob = parse_glob(pattern);
  if (glob.excludes) {
    exclusions_.push_back(
        {.matcher = with_contents(glob.anchored ? glob.tokens : any_directories() + glob.tokens),
         .absolute = glob.absolute});
    return;
  }
  includes_.push_back({.matcher = GlobMatcher(glob.tokens),
                       .absolute = glob.absolute,
                       .only_directories = glob.only_directories});
  if (glob.spared_endings.empty()) return;
  Rule spared{.matcher = with_contents(GlobTokens{{.kind = Kind::anything}} + glob.spared_endings)};
  if (glob.anchored) spared.scope = with_contents(glob.tokens);
  spared.absolute = glob.absolute;
  exclusions_.push_back(std::move(spared));
}

bool GlobSet::selects(const GlobSubject& entry) const {
  const auto matches = [&](const Rule& rule) {
    return (entry.is_directory || !rule.only_directories) && rule.matcher.matches(rule.text(entry));
  };
  return empty() || (std::ranges::any_of(includes_, matches) && !excludes(entry));
}

bool GlobSet::excludes(const GlobSubject& entry) const {
  return std::ranges::any_of(exclusions_, [&](const Rule& rule) {
    if (!rule.scope) return rule.matcher.matches(rule.text(entry));
    return rule.matcher.matches(entry.relative) && rule.scope->matches(rule.text(entry));
  });
}

bool GlobSet::may_select_below(const GlobSubject& directory) const {
  const auto reaches_below = [&](const Rule& rule) {
    return rule.matcher.may_match_below(rule.text(directory));
  };
  const auto protects_all = [&](const Rule& rule) {
    if (!rule.scope) return rule.matcher.matches_all_below(rule.text(directory));
    return rule.matcher.matches_all_below(directory.relative) &&
           rule.scope->matches_all_below(rule.text(directory));
  };
  return empty() || (std::ranges::any_of(includes_, reaches_below) &&
                     std::ranges::none_of(exclusions_, protects_all));
}

bool GlobSet::may_exclude_below(const GlobSubject& directory) const {
  return std::ranges::any_of(exclusions_, [&](const Rule& rule) {
    return (rule.scope ? *rule.scope : rule.matcher).may_match_below(rule.text(directory));
  });
}

}  // namespace howdah
