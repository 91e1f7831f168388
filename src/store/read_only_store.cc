#include "store/read_only_store.h"

#include <map>
#include <mutex>

#include "store/block_locations.h"
#include "store/checksums.h"

namespace howdah {
namespace {

class Guards : public std::enable_shared_from_this<Guards> {
 public:
  Location guard(const Location& location);

 private:
  std::mutex mutex_;
  std::map<const Store*, std::shared_ptr<Store>> guarded_;
};

class ReadOnlyStore : public Store {
 public:
  ReadOnlyStore(std::shared_ptr<Store> inner, std::weak_ptr<Guards> guards)
      : inner_(std::move(inner)), guards_(std::move(guards)) {}

  Future<void> make_directories(const std::string& path, std::uint16_t /*mode*/) override {
    return Future<void>(std::unexpected(refusal(path)));
  }
  Future<void> remove(const std::string& path, bool /*recursive*/) override {
    return Future<void>(std::unexpected(refusal(path)));
  }
  Future<void> rename(const std::string& from, const std::string& /*to*/,
                      RenameOptions /*options*/) override {
    return Future<void>(std::unexpected(refusal(from)));
  }
  std::unique_ptr<Writer> create(const std::string& path, CreateOptions /*options*/) override {
    throw refusal(path);
  }
  std::unique_ptr<Writer> append(const std::string& path) override { throw refusal(path); }

  [[nodiscard]] std::string url(std::string_view path) const override { return inner_->url(path); }
  [[nodiscard]] Capabilities capabilities() const override { return inner_->capabilities(); }
  Future<Entry> stat(const std::string& path) override { return inner_->stat(path); }
  Future<Page> list(const std::string& path) override { return inner_->list(path); }
  std::unique_ptr<Reader> open(const std::string& path) override { return inner_->open(path); }
  Future<bool> is_being_written(const std::string& path) override {
    return inner_->is_being_written(path);
  }
  std::optional<std::string> trash_root(const std::string& path) override {
    return inner_->trash_root(path);
  }
  [[nodiscard]] std::string home() const override { return inner_->home(); }
  std::string web_url(const std::string& path) override { return inner_->web_url(path); }
  std::string follow_link(const std::string& path) override { return inner_->follow_link(path); }
  bool is_device(const std::string& path) override { return inner_->is_device(path); }
  void require(Freshness freshness) override { inner_->require(freshness); }
  [[nodiscard]] std::optional<Location> mounted_at(const std::string& path) const override {
    return inner_->mounted_at(path).transform(
        [this](const Location& real) { return std::shared_ptr(guards_)->guard(real); });
  }
  void require_movable(const std::string& path) const override { inner_->require_movable(path); }

 protected:
  template <class Interface>
  [[nodiscard]] Interface& inner_as() const {
    return dynamic_cast<Interface&>(*inner_);
  }

 private:
  [[nodiscard]] Error refusal(const std::string& path) const {
    return make_error(ErrorCode::permission_denied, "{}: this run may change nothing", url(path));
  }

  std::shared_ptr<Store> inner_;
  std::weak_ptr<Guards> guards_;
};

class WithBlocks : public ReadOnlyStore, public BlockLocations {
 public:
  using ReadOnlyStore::ReadOnlyStore;
  Future<std::vector<BlockLocation>> locate_blocks(const std::string& path) override {
    return inner_as<BlockLocations>().locate_blocks(path);
  }
};

class WithChecksums final : public WithBlocks, public Checksums {
 public:
  using WithBlocks::WithBlocks;
  std::optional<FileChecksum> checksum(const std::string& path, ChecksumMode mode) override {
    return inner_as<Checksums>().checksum(path, mode);
  }
};

Location Guards::guard(const Location& location) {
  const std::scoped_lock lock(mutex_);
  Store* const inner = location.store.get();
  std::shared_ptr<Store>& guarded = guarded_[inner];
  if (guarded) return {.store = guarded, .path = location.path};
  if (dynamic_cast<BlockLocations*>(inner) == nullptr) {
    guarded = std::make_shared<ReadOnlyStore>(location.store, weak_from_this());
  } else if (dynamic_cast<Checksums*>(inner) == nullptr) {
    guarded = std::make_shared<WithBlocks>(location.store, weak_from_this());
  } else {
    guarded = std::make_shared<WithChecksums>(location.store, weak_from_this());
  }
  return {.store = guarded, .path = location.path};
}

}  // namespace

std::function<Location(const Location&)> make_read_only_guard() {
  return std::bind_front(&Guards::guard, std::make_shared<Guards>());
}

}  // namespace howdah
