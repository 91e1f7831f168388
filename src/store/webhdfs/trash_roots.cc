#include "store/webhdfs/trash_roots.h"

#include "base/path.h"
#include "store/trash.h"
#include "store/webhdfs/refusal.h"

namespace howdah::webhdfs {
namespace {

bool has_trash(Service& service) {
  const std::optional<bool> configured = service.settings.has_trash;
  if (configured == true || service.settings.is_data_lake) return configured == true;
  const auto reply =
      attempt([&] { return service.call({.op = "GETSERVERDEFAULTS", .path = "/"}); });
  if (!is_unknown_to_server(reply)) {
    return unwrap(reply)["FsServerDefaults"]["trashInterval"].number() > 0;
  }
  if (configured) return false;
  fail(ErrorCode::configuration,
       "this server does not say whether the cluster has a trash; set fs.trash.interval as the "
       "cluster has it, or use --permanent");
}

std::string find_root(Service& service, std::string_view directory) {
  if (!service.settings.is_data_lake) {
    // The answer for a directory itself would be a trash inside it, if it has snapshots.
    const auto reply = attempt(
        [&] { return service.call({.op = "GETTRASHROOT", .path = join_path(directory, "x")}); });
    if (!is_unknown_to_server(reply)) return normalize_path(unwrap(reply)["Path"].text());
  }
  return join_path(service.settings.home, trash_name);
}

}  // namespace

std::optional<std::string> TrashRoots::of(Service& service, const std::string& path) {
  constexpr std::size_t most_remembered = 4096;
  if (!service.fact("trash", [&] { return has_trash(service); })) return std::nullopt;
  const std::string_view directory = parent_path(path);
  std::unique_lock lock(mutex_);
  if (const auto known = by_directory_.find(directory); known != by_directory_.end()) {
    return known->second;
  }
  lock.unlock();
  std::string root = find_root(service, directory);
  lock.lock();
  if (by_directory_.size() >= most_remembered) by_directory_.clear();
  return by_directory_[std::string(directory)] = std::move(root);
}

}  // namespace howdah::webhdfs
