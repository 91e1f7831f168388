#include "store/local/file_system_sync.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <string_view>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/path.h"

namespace howdah::local {
namespace {

constexpr long xfs_magic = 0x58465342;
/// On others, such as FUSE, `syncfs` may promise less than `fsync` does.
constexpr std::array<long, 2> synced_whole{EXT4_SUPER_MAGIC, xfs_magic};
constexpr std::array<long, 3> other_own_disks{BTRFS_SUPER_MAGIC, TMPFS_MAGIC,
                                              0x794c7630};  // Overlay

/// Syncing a file system waits for what every process has written to it, and cannot be cancelled.
bool is_little_unwritten() {
  constexpr std::uint64_t most_kibibytes = 16 << 10;
  const auto text = attempt([] { return read_whole_file("/proc/meminfo", 1 << 16); });
  if (!text) return false;
  std::uint64_t total = 0;
  for (const std::string_view label : {"\nDirty:", "\nWriteback:"}) {
    const std::size_t at = text->find_first_of("0123456789", text->find(label));
    if (at == std::string::npos) return false;
    std::uint64_t kibibytes = most_kibibytes;
    std::from_chars(&(*text)[at], text->data() + text->size(), kibibytes);
    total += kibibytes;
  }
  return total < most_kibibytes;
}

}  // namespace

bool is_on_own_disk(std::string directory) {
  struct statfs system{};
  while (::statfs(directory.c_str(), &system) != 0) {
    if (errno != ENOENT || directory == "/") return false;
    directory = std::string(parent_path(directory));
  }
  return std::ranges::contains(synced_whole, system.f_type) ||
         std::ranges::contains(other_own_disks, system.f_type);
}

bool sync_file_system(const std::string& directory, dev_t device) {
  const Descriptor handle(::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  struct stat status{};
  struct statfs system{};
  if (!handle.is_open() || ::fstat(handle.get(), &status) != 0 || status.st_dev != device ||
      ::fstatfs(handle.get(), &system) != 0 ||
      !std::ranges::contains(synced_whole, system.f_type) || !is_little_unwritten()) {
    return false;
  }
  // The `fsync` empties the disk's cache of what `syncfs` writes last where there is no journal,
  // and reports a failed journal, which `syncfs` does only from Linux 5.17.
  return ::syncfs(handle.get()) == 0 && ::fsync(handle.get()) == 0;
}

}  // namespace howdah::local
