#include "base/accounts.h"

#include <grp.h>
#include <pwd.h>

#include <cerrno>
#include <map>
#include <mutex>
#include <vector>

#include "base/fork.h"
#include "base/number_in.h"

namespace howdah {
namespace {

template <class Key, class Value>
struct Cache {
  std::mutex mutex;
  std::map<Key, std::optional<Value>> answers;
};

/// `look_up` is getpwuid_r or one of its kin. Each has a cache of its own.
template <class Value, class Key, class LookUp, class Record, class Field>
const std::optional<Value>& cached(const Key& key, LookUp look_up, Field Record::* field) {
  static PerProcess<Cache<Key, Value>> caches;
  Cache<Key, Value>& cache = caches.get();
  const std::scoped_lock lock(cache.mutex);
  const auto [slot, is_new] = cache.answers.try_emplace(key);
  if (is_new) {
    Record record{};
    Record* found = nullptr;
    std::vector<char> buffer(4096);
    while (look_up(key, &record, buffer.data(), buffer.size(), &found) == ERANGE) {
      buffer.resize(buffer.size() * 4);
    }
    if (found != nullptr) slot->second = found->*field;
  }
  return slot->second;
}

template <class Record>
std::optional<id_t> number_of(const std::string& name,
                              int (*look_up)(const char*, Record*, char*, std::size_t, Record**),
                              id_t Record::* field) {
  const auto by_name = [&](const std::string& key, auto... rest) {
    return look_up(key.c_str(), rest...);
  };
  if (const auto& known = cached<id_t>(name, by_name, field)) return known;
  return number_in<id_t>(name);
}

}  // namespace

const std::optional<std::string>& user_name(uid_t user) {
  return cached<std::string>(user, ::getpwuid_r, &passwd::pw_name);
}

const std::optional<std::string>& group_name(gid_t group) {
  return cached<std::string>(group, ::getgrgid_r, &group::gr_name);
}

std::optional<id_t> user_number(const std::string& name) {
  return number_of(name, ::getpwnam_r, &passwd::pw_uid);
}

std::optional<id_t> group_number(const std::string& name) {
  return number_of(name, ::getgrnam_r, &group::gr_gid);
}

}  // namespace howdah
