#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "store/local/local_store.h"
#include "support/forwarding_store.h"
#include "support/temp_dir.h"

namespace howdah {

/// The local store, with a trash at "home/.Trash" in `dir`.
class TrashStore : public ForwardingStore {
 public:
  explicit TrashStore(const TempDir& dir) : ForwardingStore(make_local_store()), dir_(&dir) {}

  /// Where the trash keeps `relative`; both are below `dir`.
  [[nodiscard]] std::string in_trash(std::string_view relative) const {
    return "home/.Trash/Current" + dir_->path(relative);
  }

  std::optional<std::string> trash_root(const std::string& /*path*/) override {
    return dir_->path("home/.Trash");
  }
  Future<void> make_directories(const std::string& path, std::uint16_t permissions) override {
    ++directories_made;
    return ForwardingStore::make_directories(path, permissions);
  }
  Future<void> remove(const std::string& path, bool recursive) override {
    Result<void> allowed = attempt([&] { before_change(path); });
    return allowed ? ForwardingStore::remove(path, recursive) : Future<void>(std::move(allowed));
  }
  Future<void> rename(const std::string& from, const std::string& to,
                      RenameOptions options) override {
    Result<void> allowed = attempt([&] { before_change(from); });
    return allowed ? ForwardingStore::rename(from, to, options) : Future<void>(std::move(allowed));
  }

  /// Runs before a path is removed or renamed, and may fail that call by throwing.
  std::function<void(const std::string&)> before_change = [](const std::string&) {};
  std::atomic<int> directories_made = 0;

 private:
  const TempDir* dir_;
};

}  // namespace howdah
