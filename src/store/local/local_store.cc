#include "store/local/local_store.h"

#include "store/batch_commit.h"
#include "store/local/directories.h"
#include "store/local/file_system_sync.h"
#include "store/local/listing.h"
#include "store/local/local_attributes.h"
#include "store/local/local_path.h"
#include "store/local/local_reader.h"
#include "store/local/local_writer.h"
#include "store/local/remove.h"
#include "store/local/rename.h"

namespace howdah {
namespace {

class LocalStore final : public Store, public BatchCommit, public local::LocalAttributes {
 public:
  [[nodiscard]] std::string url(std::string_view path) const override { return local::url(path); }

  [[nodiscard]] Capabilities capabilities() const override {
    // More transfers than cores: small files wait for their syncs, which the disk takes together.
    return {.metadata_concurrency = 1, .transfer_concurrency = 16};
  }

  Future<Entry> stat(const std::string& path) override {
    return local::run_now([&] { return local::stat_entry(path); });
  }

  Future<Page> list(const std::string& path) override {
    return local::run_now([&] { return local::first_page(path); });
  }

  Future<void> make_directories(const std::string& path, std::uint16_t permissions) override {
    return local::run_now([&] { local::make_directories(path, permissions); });
  }

  Future<void> remove(const std::string& path, bool recursive) override {
    return local::run_now([&] { local::remove(path, recursive); });
  }

  Future<void> rename(const std::string& from, const std::string& to,
                      RenameOptions options) override {
    return local::run_now([&] { local::rename(from, to, options.overwrite); });
  }

  std::unique_ptr<Reader> open(const std::string& path) override {
    throw_if_cancelled();
    return local::open_reader(path);
  }

  std::unique_ptr<Writer> create(const std::string& path, CreateOptions options) override {
    throw_if_cancelled();
    return local::create_writer(path, options);
  }

  std::unique_ptr<Writer> append(const std::string& path) override {
    throw_if_cancelled();
    return local::append_writer(path);
  }

  bool commits_together(const std::string& directory) override {
    return local::is_on_own_disk(directory);
  }

  std::vector<Result<void>> commit_several(std::span<Writer* const> files) override {
    return local::commit_several(files);
  }

  std::vector<Result<void>> rename_several(std::span<const Renaming> renamings) override {
    return local::rename_several(renamings);
  }

  std::string follow_link(const std::string& path) override { return local::follow_link(path); }

  bool is_device(const std::string& path) override { return local::is_device(path); }
};

}  // namespace

std::shared_ptr<Store> make_local_store() { return std::make_shared<LocalStore>(); }

bool is_local(const Store& store) { return store.url("/").starts_with("file:"); }

}  // namespace howdah
