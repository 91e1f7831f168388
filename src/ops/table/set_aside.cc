#include "ops/table/set_aside.h"

#include "base/path.h"
#include "ops/table/commit_format.h"
#include "ops/table/partition_name.h"
#include "ops/table/records.h"

namespace howdah::table {
namespace {

/// The `old` of the transaction in `table`, if that has not committed and holds `name`.
std::optional<std::string> old_holding(Store& store, const std::string& table,
                                       std::string_view name) {
  if (commits_by_record(store, table)) return std::nullopt;
  const std::optional<Transaction> holder = locking_transaction(store, table);
  if (!holder || !stat_if_any(store, join_path(holder->old(), name))) return std::nullopt;
  return has_committed(store, *holder) == false ? std::optional(holder->old()) : std::nullopt;
}

}  // namespace

std::optional<SetAside> find_set_aside(Store& store, const std::string& partition) {
  std::optional<SetAside> outermost;
  std::string below;
  for (std::string_view path = partition; is_partition_name(base_name(path));
       path = parent_path(path)) {
    const std::string table(parent_path(path));
    below = join_path(base_name(path), below);
    const auto old = attempt([&] { return old_holding(store, table, base_name(path)); });
    if (failed_with(old, ErrorCode::permission_denied) ||
        failed_with(old, ErrorCode::not_a_directory)) {
      continue;
    }
    if (const std::optional<std::string> found = unwrap(old)) {
      outermost = {.table = table, .path = join_path(*found, below)};
    }
  }
  return outermost;
}

}  // namespace howdah::table
