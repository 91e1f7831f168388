#include "store/webhdfs/webhdfs_store.h"

#include "base/path.h"
#include "base/worker_pool.h"
#include "store/hdfs/hdfs_paths.h"
#include "store/webhdfs/changes.h"
#include "store/webhdfs/features.h"
#include "store/webhdfs/listing.h"
#include "store/webhdfs/reader.h"
#include "store/webhdfs/small_file.h"
#include "store/webhdfs/tokens.h"
#include "store/webhdfs/trash_roots.h"
#include "store/webhdfs/upload.h"
#include "store/webhdfs/writer.h"

namespace howdah::webhdfs {
namespace {

constexpr std::size_t parallel_transfers = 32;

/// A request takes a connection to itself, so each call in flight is a thread.
class WebHdfsStore : public Store, public BlockLocations {
 public:
  explicit WebHdfsStore(const StoreRequest& request)
      : request_(request),
        site_(std::make_shared<Site>(request.scheme == "adl" ? read_data_lake_settings(request)
                                                             : read_settings(request))) {
    request_.identity = [kept = request.identity()]() -> const hadoop::Identity& { return kept; };
  }

  [[nodiscard]] std::string url(std::string_view path) const override {
    std::string full;
    full.reserve(request_.prefix.size() + path.size());
    return full.append(request_.prefix).append(path);
  }

  [[nodiscard]] Capabilities capabilities() const override {
    return {.metadata_concurrency = site_->settings.window,
            .transfer_concurrency = parallel_transfers,
            .knows_open_files = !site_->settings.is_data_lake,
            .cheap_sync = false};
  }

  Future<Entry> stat(const std::string& path) override {
    return start(path, Ancestors::must_exist, [this, path](Service& service) {
      Entry entry = webhdfs::stat(service, path);
      entry.name = base_name(path);
      entry.path = url(path);
      return entry;
    });
  }

  Future<Page> list(const std::string& path) override {
    return start_page(path, [path](Service& service) { return webhdfs::list(service, path); });
  }

  Future<void> make_directories(const std::string& path, std::uint16_t permissions) override {
    return start(path, Ancestors::are_made, [path, permissions](Service& service) {
      const Call call{.method = "PUT", .op = "MKDIRS", .path = path};
      if (!service.call(with_mode(call, permissions, service.settings.umask))["boolean"].flag()) {
        fail(ErrorCode::io, "the server did not make the directory");
      }
    });
  }

  Future<void> remove(const std::string& path, bool recursive) override {
    return start(path, Ancestors::must_exist, [path, recursive](Service& service) {
      webhdfs::remove(service, path, recursive);
    });
  }

  Future<void> rename(const std::string& from, const std::string& to,
                      RenameOptions options) override {
    return submit([this, from, to, options] {
      try {
        service_for(to);
        webhdfs::rename(service_for(from), from, to, options);
      } catch (const Error& error) {
        throw about_path(error, fmt::format("cannot move {} to {}", url(from), url(to)),
                         Ancestors::must_exist);
      }
    });
  }

  Future<bool> is_being_written(const std::string& path) override {
    return start(path, Ancestors::must_exist,
                 [path](Service& service) { return webhdfs::is_being_written(service, path); });
  }

  Future<std::vector<BlockLocation>> locate_blocks(const std::string& path) override {
    return start(path, Ancestors::must_exist,
                 [path](Service& service) { return webhdfs::locate_blocks(service, path); });
  }

  std::unique_ptr<Reader> open(const std::string& path) override {
    return run(path, Ancestors::must_exist, [&](Service& service) {
      return open_file(site_, PinnedFile(service, path, webhdfs::stat(service, path)), url(path));
    });
  }

  std::unique_ptr<Reader> open_listed(const std::string& path, const Entry& entry) override {
    auto reader = run(path, Ancestors::must_exist, [&](Service& service) {
      if (auto whole = fetch_small_file(service, path, entry)) return whole;
      // Finding its inode also shows that the entry still holds.
      PinnedFile file(service, path, entry);
      return file.is_by_inode() ? open_file(site_, std::move(file), url(path)) : nullptr;
    });
    return reader ? std::move(reader) : open(path);
  }

  std::unique_ptr<Writer> create(const std::string& path, CreateOptions options) override {
    return run(path, Ancestors::are_made,
               [&](Service&) { return create_file(site_, path, url(path), options); });
  }

  std::unique_ptr<Writer> append(const std::string& path) override {
    return run(path, Ancestors::are_made,
               [&](Service&) { return append_to_file(site_, path, url(path)); });
  }

  std::optional<std::string> trash_root(const std::string& path) override {
    return run(path, Ancestors::must_exist,
               [&](Service& service) { return trash_roots_.get().of(service, path); });
  }

  std::unique_ptr<TokenIssuer> token_issuer() override {
    return site_->settings.is_data_lake ? nullptr : make_token_issuer(request_);
  }

  [[nodiscard]] std::string home() const override { return site_->settings.home; }

  std::string web_url(const std::string& path) override { return site_->service().web_url(path); }

 protected:
  Service& service_for(const std::string& path) {
    throw_if_cancelled();
    require_hdfs_name(path);
    Service& service = site_->service();
    service.require_understood(path);
    return service;
  }

  /// Does blocking `work(service)` on `path`.
  template <class Work>
  std::invoke_result_t<Work, Service&> run(const std::string& path, Ancestors ancestors,
                                           const Work& work) {
    try {
      return work(service_for(path));
    } catch (const Error& error) {
      throw about_path(error, url(path), ancestors);
    }
  }

  /// The same on another thread.
  template <class Work>
  Future<std::invoke_result_t<Work, Service&>> start(const std::string& path, Ancestors ancestors,
                                                     Work work) {
    return submit(
        [this, path, ancestors, work = std::move(work)] { return run(path, ancestors, work); });
  }

  /// The task stops when the caller does, and when the store goes.
  template <class Task>
  Future<std::invoke_result_t<Task>> submit(Task task) {
    auto stoppable = [caller = current_stop_token(), task = std::move(task)] {
      const std::stop_source either;
      const auto stop = [&] { either.request_stop(); };
      const std::stop_callback with_caller(caller, stop);
      const std::stop_callback with_store(current_stop_token(), stop);
      const CancelScope scope(either.get_token());
      return task();
    };
    const CancelScope shared({});  // The pool outlives the caller that first needs it.
    return calls_.get(site_->settings.window).submit(std::move(stoppable));
  }

  Future<Page> start_page(const std::string& path, std::function<Listing(Service&)> fetch) {
    return start(path, Ancestors::must_exist, [this, path, fetch = std::move(fetch)](Service& on) {
      Listing listing = fetch(on);
      Page page{.entries = std::move(listing.entries)};
      if (listing.next) {
        page.next = [this, path, next = std::move(listing.next)] { return start_page(path, next); };
      }
      return page;
    });
  }

 private:
  StoreRequest request_;
  const std::shared_ptr<Site> site_;
  PerProcess<TrashRoots> trash_roots_;
  PerProcess<WorkerPool> calls_;
};

/// What Hadoop serves, and Azure's Data Lake does not.
class HadoopWebStore final : public WebHdfsStore, public Features {
 public:
  using WebHdfsStore::WebHdfsStore;

 private:
  Future<Json> ask(const std::string& path, std::function<Json(Service&)> work) override {
    return start(path, Ancestors::must_exist, std::move(work));
  }
};

}  // namespace
}  // namespace howdah::webhdfs

std::shared_ptr<howdah::Store> howdah::make_webhdfs_store(const StoreRequest& request) {
  if (request.scheme == "adl") return std::make_shared<webhdfs::WebHdfsStore>(request);
  return std::make_shared<webhdfs::HadoopWebStore>(request);
}
