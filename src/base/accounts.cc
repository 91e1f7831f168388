#include "base/accounts.h"

#include <grp.h>
#include <pwd.h>

#include <cerrno>
#include <map>
#include <mutex>
#include <vector>

#include "base/fork.h"

namespace howdah {
namespace {

struct NameCache {
  std::mutex mutex;
  std::map<id_t, std::optional<std::string>> names;
};

/// `look_up` is getpwuid_r or getgrgid_r. Each kind of Record has a cache of its own.
template <class Record, class LookUp>
const std::optional<std::string>& cached_name(id_t id, LookUp look_up, char* Record::* name) {
  static PerProcess<NameCache> caches;
  NameCache& cache = caches.get();
  const std::scoped_lock lock(cache.mutex);
  const auto [slot, is_new] = cache.names.try_emplace(id);
  if (is_new) {
    Record record{};
    Record* found = nullptr;
    std::vector<char> buffer(4096);
    while (look_up(id, &record, buffer.data(), buffer.size(), &found) == ERANGE) {
      buffer.resize(buffer.size() * 4);
    }
    if (found != nullptr) slot->second = found->*name;
  }
  return slot->second;
}

}  // namespace

const std::optional<std::string>& user_name(uid_t user) {
  return cached_name(user, ::getpwuid_r, &passwd::pw_name);
}

const std::optional<std::string>& group_name(gid_t group) {
  return cached_name(group, ::getgrgid_r, &group::gr_name);
}

}  // namespace howdah
