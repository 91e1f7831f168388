#include "store/viewfs/mount_table.h"

#include <algorithm>

#include "base/path.h"

namespace howdah {
namespace {

/// What `path` has after `ancestor`, without a leading '/'.
std::string_view below(std::string_view path, std::string_view ancestor) {
  path.remove_prefix(ancestor.size());
  return path.substr(path.starts_with('/') ? 1 : 0);
}

}  // namespace

const Mount* MountTable::deepest(std::string_view path) const {
  const Mount* found = nullptr;
  for (const Mount& mount : mounts_) {
    if ((found == nullptr || mount.path.size() > found->path.size()) &&
        is_within(path, mount.path)) {
      found = &mount;
    }
  }
  return found;
}

std::optional<MountTable::Route> MountTable::route(std::string_view path) const {
  if (is_outside(path)) {
    const std::size_t end = std::min(path.find('/', 2), path.size());
    const Mount& mount = mounts_.at(std::stoul(std::string(path.substr(2, end - 2))));
    return Route{.mount = &mount,
                 .store = mount.target->store.get(),
                 .path = join_path("/", below(path, path.substr(0, end)))};
  }
  const Mount* mount = deepest(path);
  if (mount == nullptr) return std::nullopt;
  if (!mount->target) throw Error(mount->target.error());
  return Route{.mount = mount,
               .store = mount->target->store.get(),
               .path = join_path(mount->target->path, below(path, mount->path))};
}

std::string MountTable::path_of(const Mount& mount, std::string_view target_path) const {
  if (is_within(target_path, mount.target->path)) {
    std::string path = join_path(mount.path, below(target_path, mount.target->path));
    if (deepest(path) == &mount) return path;
  }
  return fmt::format("//{}{}", &mount - mounts_.data(), target_path);
}

bool MountTable::is_fixed(std::string_view path) const {
  return std::ranges::any_of(mounts_,
                             [&](const Mount& mount) { return is_within(mount.path, path); });
}

std::vector<std::string> MountTable::fixed_names(std::string_view directory) const {
  std::vector<std::string> names;
  for (const Mount& mount : mounts_) {
    if (mount.path == directory || !is_within(mount.path, directory)) continue;
    const std::string_view rest = below(mount.path, directory);
    names.emplace_back(rest.substr(0, rest.find('/')));
  }
  std::ranges::sort(names, is_listed_before);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

bool is_listed_before(std::string_view left, std::string_view right) {
  return std::ranges::lexicographical_compare(left, right, std::less<signed char>());
}

}  // namespace howdah
