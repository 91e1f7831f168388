#include "ops/table/commit_format.h"

#include <algorithm>

#include "base/path.h"
#include "base/random.h"
#include "base/time.h"

namespace howdah::table {
namespace {

constexpr std::string_view version_prefix = "v1.";
constexpr std::string_view closed_suffix = ".closed";
constexpr std::string_view id_shape = "00000000T000000000-00000000";

bool starts_with_id(std::string_view text) {
  return std::ranges::equal(text.substr(0, id_shape.size()), id_shape, [](char given, char shape) {
    return shape == '0' ? std::string_view("0123456789abcdef").contains(given) : given == shape;
  });
}

}  // namespace

std::string earliest_load_id(Timestamp time) {
  std::string id = iso_time(time);
  std::erase_if(id, [](char letter) { return std::string_view("-:.Z").contains(letter); });
  return id;
}

std::string new_load_id() {
  return earliest_load_id(current_time()) + '-' + random_name().substr(0, 8);
}

std::string part_prefix(std::string_view id) { return fmt::format("part-{}-", id); }

bool is_part_name(std::string_view name) {
  constexpr std::string_view start = "part-";
  return name.starts_with(start) && starts_with_id(name.substr(start.size()));
}

Transaction Transaction::in(std::string_view holder, std::string id, bool closed) {
  std::string path =
      join_path(holder, fmt::format("{}{}{}", version_prefix, id, closed ? closed_suffix : ""));
  return {.id = std::move(id), .path = std::move(path)};
}

std::optional<Transaction> locking_transaction(Store& store, const std::string& directory) {
  const std::string lock = join_path(directory, lock_name);
  const std::vector<Listed> entries = list_if_any(store, lock);
  if (entries.empty()) return std::nullopt;
  const std::string& name = entries.front().name;
  if (!name.starts_with(version_prefix) || !starts_with_id(name.substr(version_prefix.size()))) {
    fail(ErrorCode::unsupported,
         "{}: a load in a format that this howdah does not know; upgrade it",
         store.url(join_path(lock, name)));
  }
  return Transaction::in(lock, name.substr(version_prefix.size(), id_shape.size()),
                         name.ends_with(closed_suffix));
}

std::optional<bool> has_committed(Store& store, const Transaction& transaction) {
  if (stat_if_any(store, transaction.marker())) return false;
  // A transaction never returns to a path, so if it is there now it was there a moment ago.
  if (stat_if_any(store, transaction.path)) return true;
  return std::nullopt;
}

std::vector<Listed> list_all(Store& store, const std::string& directory) {
  std::vector<Listed> listed;
  for (Future<Page> next = store.list(directory); next.valid();) {
    Page page = next.get();
    if (page.next) next = page.next();
    for (Entry& entry : page.entries) {
      listed.push_back({.name = std::move(entry.name), .type = entry.type});
    }
  }
  return listed;
}

std::vector<Listed> list_if_any(Store& store, const std::string& directory) {
  auto listed = attempt([&] { return list_all(store, directory); });
  if (failed_with(listed, ErrorCode::not_found)) return {};
  return unwrap(std::move(listed));
}

std::optional<Entry> stat_if_any(Store& store, const std::string& path) {
  Result<Entry> entry = store.stat(path).result();
  if (failed_with(entry, ErrorCode::not_found)) return std::nullopt;
  return unwrap(std::move(entry));
}

}  // namespace howdah::table
