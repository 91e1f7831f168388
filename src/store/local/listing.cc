#include "store/local/listing.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <memory>

#include "base/accounts.h"
#include "base/descriptor.h"
#include "base/path.h"
#include "store/local/local_path.h"

namespace howdah::local {
namespace {

constexpr std::size_t page_entries = 1000;

/// File systems hand a freed inode number straight out again, so the time of birth is mixed in.
std::uint64_t identity_of(const struct statx& status) {
  if ((status.stx_mask & STATX_BTIME) == 0) return status.stx_ino;
  const std::uint64_t born = (static_cast<std::uint64_t>(status.stx_btime.tv_sec) * 1'000'000'000) +
                             status.stx_btime.tv_nsec;
  constexpr std::uint64_t spread = 0x9e3779b97f4a7c15;  // 2^64 over the golden ratio.
  return status.stx_ino ^ (born * spread);
}

EntryType type_of(mode_t mode) {
  if (S_ISDIR(mode)) return EntryType::directory;
  return S_ISLNK(mode) ? EntryType::link : EntryType::file;
}

Timestamp time_of(const statx_timestamp& time) {
  return Timestamp(std::chrono::seconds(time.tv_sec) +
                   std::chrono::milliseconds(time.tv_nsec / 1'000'000));
}

std::string name_or_number(const std::optional<std::string>& name, id_t number) {
  return name ? *name : std::to_string(number);
}

/// Fills in all of `entry` but its names. On failure it returns false and sets errno.
bool describe(int directory, const char* name, Entry& entry) {
  struct statx status{};
  if (::statx(directory, name, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT,
              STATX_BASIC_STATS | STATX_BTIME, &status) != 0) {
    return false;
  }
  entry.type = type_of(status.stx_mode);
  entry.size = S_ISREG(status.stx_mode) ? status.stx_size : 0;
  entry.owner = name_or_number(user_name(status.stx_uid), status.stx_uid);
  entry.group = name_or_number(group_name(status.stx_gid), status.stx_gid);
  entry.permissions = status.stx_mode & ALLPERMS;
  entry.modified = time_of(status.stx_mtime);
  entry.accessed = time_of(status.stx_atime);
  entry.id = identity_of(status);
  return true;
}

Descriptor open_directory(const std::string& path) {
  Descriptor directory(::open(system_path(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (directory.is_open()) return directory;
  const int cause = errno;
  if (cause == ENOTDIR && ::access(path.c_str(), F_OK) == 0) throw system_error(cause, url(path));
  throw lookup_error(cause, path);
}

Page take_page(const Descriptor& directory, const std::string& path,
               const std::shared_ptr<SortedNames>& names) {
  Page page;
  while (!names->empty() && page.entries.size() < page_entries) {
    Entry& entry = page.entries.emplace_back();
    entry.name = names->take();
    if (describe(directory.get(), entry.name.c_str(), entry)) continue;
    if (const int cause = errno; cause != ENOENT) {
      throw lookup_error(cause, join_path(path, entry.name));
    }
    page.entries.pop_back();  // Removed since the names were read.
  }
  if (!names->empty()) {
    page.next = [path, names] {
      return Future<Page>(attempt([&] {
        throw_if_cancelled();
        return take_page(open_directory(path), path, names);
      }));
    };
  }
  return page;
}

}  // namespace

Entry stat_entry(const std::string& path) {
  Entry entry;
  if (!describe(AT_FDCWD, system_path(path), entry)) throw lookup_error(errno, path);
  entry.path = url(path);
  entry.name = base_name(path);
  return entry;
}

Page first_page(const std::string& path) {
  const Descriptor directory = open_directory(path);
  return take_page(directory, path,
                   std::make_shared<SortedNames>(read_names(directory.get(), path)));
}

SortedNames read_names(int directory, std::string_view path) {
  SortedNames names;
  // Not readdir, which would take over the descriptor. The kernel fills the buffer.
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init)
  alignas(dirent64) std::array<char, std::size_t{32} << 10> buffer;
  while (const long length = ::syscall(SYS_getdents64, directory, buffer.data(), buffer.size())) {
    if (length < 0) throw lookup_error(errno, path);
    throw_if_cancelled();
    for (const char* next = buffer.data(); next < buffer.data() + length;) {
      const std::string_view name(next + offsetof(dirent64, d_name));
      if (name != "." && name != "..") names.add(name);
      next += reinterpret_cast<const dirent64*>(next)->d_reclen;
    }
  }
  names.finish();
  return names;
}

}  // namespace howdah::local
