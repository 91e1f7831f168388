#include "store/local/rename.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <map>
#include <ranges>

#include "base/descriptor.h"
#include "base/path.h"
#include "store/local/directories.h"
#include "store/local/local_path.h"

namespace howdah::local {
namespace {

/// Takes the outcome of the step after a claim, and gives the claim up if that step failed.
int settle_claim(int outcome, const char* claimed) {
  if (outcome == 0) return 0;
  const int cause = errno;
  static_cast<void>(std::remove(claimed));
  return cause;
}

int rename_exclusively(const char* from, const char* to) {
  if (::renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return 0;
  if (errno != EINVAL && errno != ENOSYS && errno != ENOTSUP) return errno;
  return rename_by_claiming(from, to);
}

bool exists(const std::string& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0;
}

Error rename_error(int cause, const std::string& from, const std::string& to) {
  const std::string subject = fmt::format("{}: cannot be renamed to {}", url(from), url(to));
  switch (cause) {
    case EEXIST:
    case EISDIR:
    case ENOTEMPTY:
      return system_error(EEXIST, url(to));
    case ENOENT:
    case ENOTDIR:
      if (!exists(from)) return lookup_error(cause, from);
      if (exists(to)) return system_error(EEXIST, url(to));
      return make_error(ErrorCode::not_found, "{}: there is no such directory", subject);
    case EINVAL:
      return make_error(ErrorCode::invalid_path, "{}: the name is not valid there", subject);
    case EXDEV:
      return make_error(ErrorCode::unsupported, "{}: that is another file system", subject);
    default:
      return system_error(cause, subject);
  }
}

void rename_unsynced(const std::string& from, const std::string& to, bool overwrite) {
  const char* const old_name = system_path(from);
  const char* const new_name = system_path(to);
  int cause = 0;
  if (!overwrite) {
    cause = rename_exclusively(old_name, new_name);
  } else if (::rename(old_name, new_name) != 0) {
    cause = errno;
  }
  if (cause != 0) throw rename_error(cause, from, to);
}

}  // namespace

int rename_by_claiming(const char* from, const char* to) {
  struct stat status{};
  if (::lstat(from, &status) != 0) return errno;
  if (S_ISDIR(status.st_mode)) {
    if (::mkdir(to, S_IRWXU) != 0) return errno;
    return settle_claim(::rename(from, to), to);
  }
  if (::link(from, to) == 0) return settle_claim(::unlink(from), to);
  // Without hard links either, an empty file holds the name for a moment.
  if (!Descriptor(::open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0)).is_open()) return errno;
  return settle_claim(::rename(from, to), to);
}

void rename(const std::string& from, const std::string& to, bool overwrite) {
  const Renaming one{.from = from, .to = to, .overwrite = overwrite};
  unwrap(std::move(rename_several({&one, 1}).front()));
}

std::vector<Result<void>> rename_several(std::span<const Renaming> renamings) {
  std::vector<Result<void>> results;
  results.reserve(renamings.size());
  for (const Renaming& each : renamings)
    results.push_back(attempt([&] { rename_unsynced(each.from, each.to, each.overwrite); }));
  std::map<std::string_view, Result<void>> synced;
  for (auto&& [each, result] : std::views::zip(renamings, results)) {
    for (const std::string_view directory : {parent_path(each.to), parent_path(each.from)}) {
      if (!result) break;
      const auto [known, is_new] = synced.try_emplace(directory);
      if (is_new) known->second = attempt([&] { sync_directory(directory); });
      result = known->second;
    }
  }
  return results;
}

}  // namespace howdah::local
