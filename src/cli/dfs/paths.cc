#include "cli/dfs/paths.h"

#include <algorithm>
#include <filesystem>

#include "base/glob.h"
#include "base/glob/hadoop_syntax.h"
#include "base/hex.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/dfs/glob.h"
#include "connection/cluster_settings.h"
#include "connection/connections.h"
#include "connection/uri.h"

namespace howdah::cli::dfs {
namespace {

constexpr std::string_view local_root = "file://";

bool may_be_glob(std::string_view path) { return path.find_first_of("*?[{\\") != path.npos; }

/// `path` as seen from `directory`.
std::string relative_to(std::string_view directory, std::string_view path) {
  std::string up;
  for (; !is_within(path, directory); directory = parent_path(directory)) up = join_path(up, "..");
  path.remove_prefix(directory.size());
  const std::string relative = join_path(up, path.substr(path.starts_with('/') ? 1 : 0));
  return relative.empty() ? "." : relative;
}

/// `text` itself if it is no URI.
std::string percent_decoded(const std::string& text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at];
      continue;
    }
    const std::string byte = decode_hex(text.substr(at + 1, 2)).value_or("");
    if (byte.empty()) return text;
    decoded += byte;
    at += 2;
  }
  return decoded;
}

}  // namespace

Paths::Paths(ClientOptions options, bool changes, std::vector<std::string> words)
    : options_(std::move(options)), changes_(changes), words_(std::move(words)) {}

Paths::~Paths() = default;

void Paths::set(std::string_view key, std::string_view value) {
  options_.settings.push_back(fmt::format("{}={}", key, value));
}

const hadoop::Configuration& Paths::settings() {
  if (!settings_) {
    settings_ =
        std::make_unique<hadoop::Configuration>(load_configuration(options_, Ambient::used));
  }
  return *settings_;
}

std::string Paths::Parsed::absolute(std::string_view written) const {
  return normalize_path(written.starts_with('/') ? written : join_path(root->home, written));
}

std::string Paths::Parsed::shown(const std::string& match) const {
  if (!root->prefix.empty() || path.starts_with('/')) return root->prefix + match;
  return relative_to(root->home, match);
}

Paths::Root Paths::open(const std::string& prefix) {
  if (!client_) {
    client_.emplace(options_);
    for (const std::string& word : words_) client_->connections().expect(word);
  }
  std::shared_ptr<Store> store = client_->connections().resolve(prefix + "/", Intent::read).store;
  if (changes_) store->require(Freshness::always);
  if (!is_local(*store)) return {.store = store, .home = store->home(), .prefix = prefix};
  // Java would go on. But it finds its configuration in more ways, so this may be a lost one.
  if (changes_ && prefix.empty() && settings().get("fs.defaultFS").value_or("").empty()) {
    refuse(
        "fs.defaultFS is not set, so nothing is changed; for a cluster set HADOOP_CONF_DIR, and "
        "for the local disk write file: or give -fs file:///");
  }
  std::error_code gone;
  const std::string directory = std::filesystem::current_path(gone);
  return {.store = store, .home = gone ? "/proc/self/cwd" : directory, .prefix = prefix};
}

Paths::Parsed Paths::parse(const std::string& argument) {
  if (argument.empty()) misuse("Can not create a Path from an empty string");
  const bool has_only_authority = argument.starts_with("//") && argument.size() > 2;
  if (has_only_authority) {
    // It is never taken for a path: "/$EMPTY/data" must not become "/data".
    const std::string origin = parse("/").root->store->url("");
    const std::string whole = origin.substr(0, origin.find(':') + 1) + argument;
    if (whole == origin || whole.starts_with(origin + "/")) return parse(whole);
    if (argument[2] == '/') return parse(argument.substr(2));
    misuse(fmt::format("Wrong FS: {}, expected: {}", argument, origin));
  }
  Uri uri = parse_uri(argument);
  std::string prefix;
  if (!uri.scheme.empty()) {
    if (uri.path.empty() && !uri.authority.empty()) uri.path = ".";
    if (uri.authority.empty() && !uri.path.starts_with('/')) {
      misuse("java.net.URISyntaxException: Relative path in absolute URI: " + argument);
    }
    const bool is_saved = !is_reserved_scheme(uri.scheme) && uri.authority.empty();
    prefix = uri.scheme + (is_saved ? ":" : "://") + uri.authority;
    if (!is_saved && !is_reserved_scheme(uri.scheme)) {
      refuse(fmt::format("No FileSystem for scheme \"{}\"", uri.scheme));
    }
  }
  auto root = roots_.find(prefix);
  if (root == roots_.end()) root = roots_.emplace(prefix, open(prefix)).first;
  return {.root = &root->second, .path = std::move(uri.path)};
}

Item Paths::named(const std::string& argument) {
  const Parsed parsed = parse(argument);
  Item item{.shown = argument,
            .at = {.store = parsed.root->store, .path = parsed.absolute(parsed.path)}};
  item.look_up();
  return item;
}

Item Paths::local(const std::string& argument) {
  const Uri uri = parse_uri(argument);
  const std::string& written = uri.scheme == "file" ? uri.path : argument;
  if (written.empty()) misuse("Can not create a Path from an empty string");
  const Parsed disk = parse(std::string(local_root) + "/");
  const auto look_up = [&](const std::string& path) {
    Item item{.shown = path, .at = {.store = disk.root->store, .path = disk.absolute(path)}};
    item.look_up();
    return item;
  };
  Item item = look_up(written);
  return item.exists || !written.contains('%') ? item : look_up(percent_decoded(written));
}

Paths::Pending Paths::start(const std::string& argument) {
  Pending pending{.argument = argument};
  // What is wrong with it is said in its turn, by `expand`.
  std::ignore = attempt([&] {
    const Parsed parsed = parse(argument);
    if (!may_be_glob(parsed.path))
      pending.stat = parsed.root->store->stat(parsed.absolute(parsed.path));
  });
  return pending;
}

std::vector<Item> Paths::expand(Pending pending, bool must_match) {
  const Parsed parsed = parse(pending.argument);
  const std::shared_ptr<Store>& store = parsed.root->store;
  std::vector<Item> items;
  bool is_pattern = false;
  if (pending.stat.valid()) {
    Item item{.at = {.store = store, .path = parsed.absolute(parsed.path)}};
    item.take(pending.stat.result());
    if (item.exists) items.push_back(std::move(item));
  } else {
    const std::vector<std::string> patterns = spread_hadoop_glob(parsed.path);
    is_pattern = patterns.size() > 1;
    for (const std::string& pattern : patterns) {
      const std::string start = pattern.starts_with('/') ? "" : quote_glob(parsed.root->home) + "/";
      is_pattern |= match_glob(store, normalize_path(start + pattern), items);
    }
  }
  for (Item& item : items) item.shown = parsed.shown(item.at.path);
  sort_by_path(items);
  if (items.empty() && is_pattern && must_match) refuse(pending.argument, no_such_file);
  if (items.empty() && !is_pattern) {
    items.push_back(
        {.shown = unquote_hadoop_glob(pending.argument),
         .at = {.store = store, .path = parsed.absolute(unquote_hadoop_glob(parsed.path))}});
  }
  return items;
}

}  // namespace howdah::cli::dfs
