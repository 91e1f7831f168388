#include "cli/dfs/item.h"

#include <algorithm>

#include "base/path.h"
#include "net/url.h"

namespace howdah::cli::dfs {
namespace {

constexpr std::string_view local_prefix = "file://";

/// A file in an ancestor's place is an error of its own to Java.
bool is_absent(const Result<Entry>& answer) {
  return failed_with(answer, ErrorCode::not_found) &&
         !answer.error().remote_type().ends_with("AccessControlException");
}

std::string sort_key(std::string_view path) {
  constexpr std::string_view unquoted = "/_-!.~'()*,;:$&+=@";
  std::string key;
  key.reserve(path.size());
  for (const char& byte : path) {
    const auto code = static_cast<unsigned char>(byte);
    if (code >= 0x80 || std::isalnum(code) != 0 || unquoted.contains(byte)) {
      key += byte;
    } else {
      key += net::percent_encode({&byte, 1}, "");
    }
  }
  return key;
}

/// Java keeps it on a whole URI that it has not found.
const char* final_slash(const Item& item) {
  return !item.exists && item.shown.ends_with('/') && item.at.path != "/" &&
                 item.shown.starts_with(item.store().url("/"))
             ? "/"
             : "";
}

}  // namespace

std::string Item::qualified() const {
  return (is_local(store()) ? "file:" + at.path : at.url()) + final_slash(*this);
}

bool Item::looks_like_directory() const {
  const std::string_view name = std::string_view(shown).substr(shown.rfind('/') + 1);
  return name.empty() || name == "." || name == "..";
}

std::string Item::child_prefix() const {
  if (shown == ".") return "";
  return shown.ends_with('/') ? shown : shown + '/';
}

Item Item::child(std::string_view name) const {
  return {.shown = child_prefix().append(name),
          .at = {.store = at.store, .path = join_path(at.path, name)},
          .depth = depth + 1};
}

void Item::take(Result<Entry> answer) {
  exists = !is_absent(answer);
  entry = exists ? unwrap(std::move(answer)) : Entry();
  follow();
}

void Item::follow() {
  is_link = entry.type == EntryType::link;
  if (!is_link) return;
  // Such as /dev/stdin, whose link leads to no path.
  if (store().is_device(at.path)) {
    entry.type = EntryType::file;
    return;
  }
  Result<Entry> answer = store().stat(store().follow_link(at.path)).result();
  exists = !is_absent(answer);
  if (!exists) return;
  std::string name = std::move(entry.name);
  entry = unwrap(std::move(answer));
  entry.name = std::move(name);
}

void Item::require_existing() const {
  if (!exists) refuse(shown, no_such_file);
}

void Item::require_file() const {
  require_existing();
  if (is_directory()) refuse(shown, is_a_directory);
}

void Item::require_parent() const {
  const std::string parent(looks_like_directory() ? at.path : parent_path(at.path));
  if (dfs::exists({.store = at.store, .path = parent})) return;
  const std::string uri = at.store->url(sort_key(at.path)) + final_slash(*this);
  refuse(shown,
         uri == shown ? std::string(no_such_file) : fmt::format("{}: `{}'", no_such_file, uri));
}

Location real_location(const Location& at) { return at.store->mounted_at(at.path).value_or(at); }

bool exists(const Location& at) {
  Item item{.at = at};
  item.look_up();
  return item.exists;
}

std::uint16_t mode_of(const Entry& entry) {
  constexpr unsigned without_set_id = 01777;
  return entry.permissions.value_or(entry.type == EntryType::directory ? 0777 : 0666) &
         without_set_id;
}

bool is_crc_file(std::string_view name) { return name.starts_with('.') && name.ends_with(".crc"); }

std::string crc_file_of(std::string_view path) {
  return join_path(parent_path(path), fmt::format(".{}.crc", base_name(path)));
}

void sort_by_path(std::vector<Item>& items) {
  if (items.size() < 2) return;
  std::vector<std::pair<std::string, std::size_t>> order;
  order.reserve(items.size());
  for (const Item& item : items) order.emplace_back(sort_key(item.at.path), order.size());
  if (std::ranges::is_sorted(order)) return;
  std::ranges::sort(order);
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const auto& [key, index] : order) sorted.push_back(std::move(items[index]));
  items = std::move(sorted);
}

void lacks(const Item& item, std::string_view operation) {
  const std::string root = real_location(item.at).store->url("/");
  lacking(fmt::format("{} doesn't support {}",
                      root.starts_with(local_prefix) ? "LocalFileSystem" : root, operation));
}

}  // namespace howdah::cli::dfs
