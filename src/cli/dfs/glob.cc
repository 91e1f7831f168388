#include "cli/dfs/glob.h"

#include <deque>

#include "base/glob/hadoop_syntax.h"
#include "base/path.h"
#include "base/text.h"
#include "ops/walk/walker.h"

namespace howdah::cli::dfs {
namespace {

constexpr std::size_t listings_at_once = 32;

void add_matches(Walker& listing, const std::shared_ptr<Store>& store, const GlobMatcher& matcher,
                 bool only_directories, std::vector<Item>& matches) {
  const bool hides_crcs = is_local(*store);
  while (WalkStep* step = listing.next()) {
    if (step->depth == 0 || !matcher.matches(step->entry.name)) continue;
    if (hides_crcs && is_crc_file(step->entry.name)) continue;
    Item item{.at = {.store = store, .path = step->path}};
    item.take(std::move(step->entry));
    if (only_directories ? item.is_directory() : item.exists) matches.push_back(std::move(item));
  }
}

std::vector<Item> matches_in(const std::vector<Item>& directories, const GlobMatcher& matcher,
                             bool only_directories) {
  std::vector<Item> matches;
  std::deque<Walker> listings;
  auto next = directories.begin();
  for (const Item& directory : directories) {
    for (; next != directories.end() && listings.size() < listings_at_once; ++next) {
      listings.emplace_back(next->at, WalkOptions{.enter = [](const WalkStep&) { return false; }});
    }
    const Result<void> listed = attempt([&] {
      add_matches(listings.front(), directory.at.store, matcher, only_directories, matches);
    });
    if (!failed_with(listed, ErrorCode::not_found)) unwrap(listed);
    listings.pop_front();
  }
  return matches;
}

void keep_existing(std::vector<Item>& items) {
  std::vector<Future<Entry>> answers;
  answers.reserve(items.size());
  for (const Item& item : items) answers.push_back(item.store().stat(item.at.path));
  for (std::size_t i = 0; i < items.size(); ++i) items[i].take(answers[i].result());
  std::erase_if(items, [](const Item& item) { return !item.exists; });
}

}  // namespace

bool match_glob(const std::shared_ptr<Store>& store, std::string_view pattern,
                std::vector<Item>& matches) {
  const std::vector<std::string_view> parts = split(pattern.substr(1), '/');
  std::vector<Item> found{{.at = {.store = store, .path = "/"}}};
  bool has_wildcard = false;
  bool is_looked_up = false;
  for (const std::string_view& part : parts) {
    const HadoopGlob glob = parse_hadoop_glob(part);
    has_wildcard |= glob.has_wildcard;
    is_looked_up = glob.has_wildcard;
    if (glob.has_wildcard) {
      found = matches_in(found, GlobMatcher(glob.tokens), &part != &parts.back());
      continue;
    }
    const std::string name = unquote_hadoop_glob(part);
    for (Item& item : found) item.at.path = normalize_path(join_path(item.at.path, name));
  }
  if (!is_looked_up) keep_existing(found);
  std::ranges::move(found, std::back_inserter(matches));
  return has_wildcard;
}

}  // namespace howdah::cli::dfs
