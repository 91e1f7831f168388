#include "store/hdfs/hdfs_store.h"

#include <algorithm>
#include <atomic>
#include <ranges>

#include "base/path.h"
#include "hadoop/rpc/remote_error.h"
#include "net/url.h"
#include "store/batch_listing.h"
#include "store/hdfs/hdfs_attributes.h"
#include "store/hdfs/hdfs_batches.h"
#include "store/hdfs/hdfs_files.h"
#include "store/hdfs/hdfs_locations.h"
#include "store/hdfs/hdfs_paths.h"
#include "store/hdfs/hdfs_tokens.h"
#include "store/hdfs/rpc_features.h"

namespace howdah {
namespace {

constexpr std::size_t parallel_transfers = 16;

[[noreturn]] void fail_missing() { fail(ErrorCode::not_found, "no such file or directory"); }

/// The nearest directory above `path` that has a trash of its own, or empty: the root of an
/// encryption zone, which nothing can be moved out of, or of snapshots.
std::string trash_holder(hadoop::Session& session, const std::string& path) {
  std::string holder = session.zones.root_of(std::string(parent_path(path))).value_or("");
  if (!session.server_defaults().trash_in_snapshot_roots) return holder;
  for (const std::string& root : session.snapshot_roots()) {
    if (root.size() > holder.size() && path != root && is_within(path, root)) holder = root;
  }
  return holder;
}

class HdfsStore final : private HdfsCalls,
                        public Store,
                        public BatchListing,
                        public BlockLocations,
                        public HdfsAttributes,
                        public HdfsBatchOpening,
                        public RpcFeatures {
 public:
  explicit HdfsStore(const HdfsStoreOptions& options)
      : HdfsCalls(std::make_shared<hadoop::Cluster>(settings_of(options)),
                  options.prefix.empty() ? "hdfs://" + options.authority : options.prefix),
        HdfsAttributes(static_cast<const HdfsCalls&>(*this)),
        HdfsBatchOpening(static_cast<const HdfsCalls&>(*this)),
        RpcFeatures(static_cast<const HdfsCalls&>(*this)),
        options_(options) {}

  [[nodiscard]] std::string url(std::string_view path) const override { return full_name(path); }

  [[nodiscard]] Capabilities capabilities() const override {
    return {.metadata_concurrency = cluster_->settings().rpc.window,
            .transfer_concurrency = parallel_transfers,
            .knows_open_files = true};
  }

  Future<Entry> stat(const std::string& path) override {
    return call(
        path, Ancestors::must_exist, [&] { return entry_or_link(path); },
        [name = std::string(base_name(path)), full = url(path)](std::optional<Entry> entry) {
          if (!entry) fail_missing();
          entry->name = name;
          entry->path = full;
          return *std::move(entry);
        });
  }

  Future<Page> list(const std::string& path) override { return list_after(path, ""); }

  Future<Pages> list_several(std::vector<std::string> paths) override {
    if (paths.size() == 1 || !server_lists_several_) return as_several(list(paths.front()));
    auto asked = namenode().list_several(paths);
    return asked.chain([this, paths = std::move(paths)](auto listings) {
      if (listings && !listings->empty())
        return Future<Pages>(pages_of(paths, *std::move(listings)));
      if (!listings && listings.error().remote_type().empty())
        throw listings.error().about(url(paths.front()));
      // The server lacks the call, or takes fewer paths.
      server_lists_several_ = false;
      return as_several(list(paths.front()));
    });
  }

  Future<void> make_directories(const std::string& path, std::uint16_t permissions) override {
    const hadoop::Mode mode{.requested = permissions, .umask = cluster_->settings().umask};
    return call(
        path, Ancestors::are_made, [&] { return namenode().make_directories(path, mode); },
        [](bool made) {
          if (!made) fail(ErrorCode::io, "the NameNode did not make the directory");
        });
  }

  Future<void> remove(const std::string& path, bool recursive) override {
    return call(
        path, Ancestors::must_exist, [&] { return namenode().remove(path, recursive); },
        [is_root = path == "/"](bool removed) {
          if (is_root) fail(ErrorCode::invalid_path, "the root cannot be removed");
          if (!removed) fail_missing();
        });
  }

  Future<void> rename(const std::string& from, const std::string& to,
                      RenameOptions options) override {
    auto started = attempt([&] {
      require_hdfs_name(from);
      require_hdfs_name(to);
      return namenode().rename(from, to, options.overwrite, options.to_trash);
    });
    return settle(std::move(started)).map([from = url(from), to = url(to)](Result<void> result) {
      if (result) return;
      throw about_path(result.error(), fmt::format("cannot move {} to {}", from, to),
                       Ancestors::must_exist);
    });
  }

  Future<bool> is_being_written(const std::string& path) override {
    return call(
        path, Ancestors::must_exist, [&] { return namenode().is_closed(path); },
        [](bool closed) { return !closed; });
  }

  Future<std::vector<BlockLocation>> locate_blocks(const std::string& path) override {
    return call(
        path, Ancestors::must_exist, [&] { return namenode().locate(path); }, block_locations_of);
  }

  std::unique_ptr<Reader> open(const std::string& path) override {
    return run(path, Ancestors::must_exist,
               [&] { return open_hdfs_file(cluster_, path, url(path)); });
  }

  std::unique_ptr<Writer> create(const std::string& path, CreateOptions options) override {
    return run(path, Ancestors::are_made,
               [&] { return create_hdfs_file(cluster_, path, url(path), options); });
  }

  std::unique_ptr<Writer> append(const std::string& path) override {
    return run(path, Ancestors::are_made,
               [&] { return append_to_hdfs_file(cluster_, path, url(path)); });
  }

  std::optional<std::string> trash_root(const std::string& path) override {
    return run(path, Ancestors::must_exist, [&]() -> std::optional<std::string> {
      hadoop::Session& session = cluster_->session();
      const hadoop::ServerDefaults& defaults = session.server_defaults();
      if (!defaults.has_trash && !session.settings.has_trash) return std::nullopt;
      const std::string holder = trash_holder(session, path);
      if (holder.empty()) return join_path(session.settings.home, ".Trash");
      return join_path(holder, ".Trash/" + session.settings.datanodes.identity.effective_user());
    });
  }

  std::unique_ptr<TokenIssuer> token_issuer() override { return make_hdfs_token_issuer(options_); }

  [[nodiscard]] std::string home() const override { return cluster_->settings().home; }

  void require(Freshness freshness) override {
    if (cluster_->settings().observers.reached == hadoop::ObserverOptions::Reached::never) return;
    if (freshness == Freshness::always) return namenode().leave_observers();
    namenode().catch_up();
  }

  std::string web_url(const std::string& path) override {
    return fmt::format("{}/webhdfs/v1{}",
                       cluster_->settings().namenodes[namenode().current_server()].web,
                       net::percent_encode(path, "/"));
  }

 private:
  /// The call for links comes second because routers answer it less well.
  Future<std::optional<Entry>> entry_or_link(const std::string& path) {
    hadoop::NameNode& server = namenode();
    return server.file_info(path).chain([&server, path](Result<std::optional<Entry>> result) {
      const bool is_link = !result && hadoop::is_remote(result.error(), "UnresolvedPathException");
      return is_link ? server.link_info(path) : Future<std::optional<Entry>>(std::move(result));
    });
  }

  Future<Page> list_after(const std::string& path, const std::string& after) {
    return call(
        path, Ancestors::must_exist, [&] { return namenode().list(path, after); },
        [this, path](std::optional<hadoop::Listing> listing) {
          if (!listing) fail_missing();
          return page_of(path, *std::move(listing));
        });
  }

  Page page_of(const std::string& path, hadoop::Listing listing) {
    Page page{.entries = std::move(listing.entries)};
    if (!page.entries.empty() && page.entries.front().name.empty()) {
      fail(ErrorCode::not_a_directory, "not a directory");
    }
    if (!listing.has_more) return page;
    if (page.entries.empty()) fail(ErrorCode::protocol, "the listing does not advance");
    page.next = [this, path, last = page.entries.back().name] { return list_after(path, last); };
    return page;
  }

  Pages pages_of(const std::vector<std::string>& paths,
                 std::vector<Result<hadoop::Listing>> listings) {
    Pages pages;
    pages.reserve(listings.size());
    for (auto&& [path, listing] : std::views::zip(paths, listings)) {
      pages.push_back(attempt([&] {
                        hadoop::Listing found = unwrap(std::move(listing));
                        PackedFiles packed = std::move(found.packed);
                        return BatchedPage{.page = page_of(path, std::move(found)),
                                           .packed = std::move(packed)};
                      }).transform_error([&](const Error& error) {
        return about_path(error, url(path), Ancestors::must_exist);
      }));
    }
    return pages;
  }

  std::atomic<bool> server_lists_several_ = true;
  const HdfsStoreOptions options_;
};

}  // namespace

hadoop::Settings settings_of(const HdfsStoreOptions& options) {
  hadoop::Settings settings =
      hadoop::read_settings(*options.configuration, options.authority, options.identity);
  settings.rpc.retries = options.retries;
  settings.rpc.retry_interval = options.retry_interval;
  return settings;
}

std::shared_ptr<Store> make_hdfs_store(const HdfsStoreOptions& options) {
  return std::make_shared<HdfsStore>(options);
}

}  // namespace howdah
