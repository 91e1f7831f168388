// What every Store must do. A store joins by instantiating StoreContract with its StoreTraits.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstddef>
#include <memory>
#include <stop_token>
#include <string>

#include "base/path.h"
#include "store/store.h"
#include "support/errors.h"
#include "support/store_helpers.h"

namespace howdah {

/// How to reach a store, and where it departs from the others in ways that no caller branches on.
/// The suite checks both sides of each departure.
struct StoreTraits {
  const char* name = "";
  /// A store whose umask is 022, and a directory in it below which tests make their own.
  Location (*connect)() = nullptr;
  std::size_t page_size = 0;
  /// Names sort by signed bytes, which puts those that are not ASCII first.
  bool signed_name_order = false;
  bool names_hold_colons = false;
  bool names_hold_any_bytes = false;
  bool has_replication = false;
  bool has_trash = false;
  bool has_web_urls = false;
  bool can_write_at = false;
  /// Only a file that was created `appendable` can be flushed, synced or appended to.
  bool erasure_coded = false;
  /// A writer has its file only while it sends, so others may append in between.
  bool holds_no_lease = false;
  /// The server gives all of a directory in one reply.
  bool lists_whole = false;
  /// A bucket. It promises no owners, modes or ids, and its server decides how long a name may be.
  /// A reader of a replaced file gives `changed`, and nothing is known of a file before its commit.
  bool objects = false;
  /// A regular expression for the names that the store refuses and others hold. Empty if there are
  /// none.
  std::string refused_names;
};

inline void PrintTo(const StoreTraits& traits, std::ostream* out) { *out << traits.name; }

/// Gives each test an empty directory.
class StoreContract : public testing::TestWithParam<StoreTraits> {
 public:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] std::string at(std::string_view name) const { return join_path(root, name); }
  [[nodiscard]] std::string url(std::string_view name) const { return store->url(at(name)); }
  [[nodiscard]] Entry stat(std::string_view name) const { return store->stat(at(name)).get(); }
  [[nodiscard]] std::string read(std::string_view name) const {
    return read_file(*store, at(name));
  }
  [[nodiscard]] std::vector<std::string> names(std::string_view name = {}) const {
    return names_in(*store, at(name));
  }
  void put(std::string_view name, std::string_view content = {}) const {
    put_file(*store, at(name), content);
  }
  void mkdir(std::string_view name) const { store->make_directories(at(name), 0777).get(); }
  void remove(std::string_view name, bool recursive = false) const {
    store->remove(at(name), recursive).get();
  }
  void rename(std::string_view from, std::string_view to, bool overwrite = false) const {
    store->rename(at(from), at(to), {.overwrite = overwrite}).get();
  }

  std::shared_ptr<Store> store;
  std::string root;
};

inline std::stop_token stopped_token() {
  const std::stop_source source;
  source.request_stop();
  return source.get_token();
}

inline bool only_appendable_files_flush() {
  return StoreContract::GetParam().erasure_coded || StoreContract::GetParam().objects;
}

/// Gets the bytes of a file that is not `appendable` under way, where that can be done.
inline void flush_if_possible(Writer& writer) {
  if (!only_appendable_files_flush()) writer.flush();
}

/// Whether `work` returns true in a child of `fork`.
template <class Work>
bool holds_in_child(Work work) {
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(60);
    ::_exit(attempt(work).value_or(false) ? 0 : 1);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  return status == 0;
}

}  // namespace howdah
