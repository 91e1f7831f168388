#include "store/viewfs/view_store.h"

#include <algorithm>
#include <ranges>

#include "base/path.h"
#include "store/batch_listing.h"
#include "store/viewfs/alias.h"
#include "store/viewfs/merged_listing.h"
#include "store/viewfs/view_tokens.h"

namespace howdah {
namespace {

using Route = MountTable::Route;

/// What a call wants of its path, which decides what it means that no mount covers that.
enum class Use : std::uint8_t { find, make };

/// The Future that `start` gives, or one with the error that it throws.
template <class Start>
std::invoke_result_t<Start> started(Start start) {
  auto call = attempt(start);
  if (call) return *std::move(call);
  return std::invoke_result_t<Start>(std::unexpected(std::move(call).error()));
}

template <class T>
Future<T> with_alias(Future<T> call, Alias alias) {
  return call.map([alias = std::move(alias)](Result<T> result) {
    return alias.run([&] { return unwrap(std::move(result)); });
  });
}

Page with_alias(Page page, const Alias& alias) {
  if (!page.next) return page;
  page.next = [next = std::move(page.next), alias] {
    return with_alias(next(), alias).map([alias](Result<Page> later) {
      return with_alias(unwrap(std::move(later)), alias);
    });
  };
  return page;
}

class ViewStore final : public Store, public BatchListing {
 public:
  explicit ViewStore(ViewStoreOptions options)
      : table_(std::move(options.mounts)), options_(std::move(options)) {
    for (const Mount& mount : table_.mounts()) {
      if (mount.target && !std::ranges::contains(targets_, mount.target->store)) {
        targets_.push_back(mount.target->store);
      }
    }
  }

  [[nodiscard]] std::string url(std::string_view path) const override {
    if (!MountTable::is_outside(path)) return std::string(options_.prefix).append(path);
    const Route to = route(path, Use::find);
    return to.store->url(to.path);
  }

  [[nodiscard]] Capabilities capabilities() const override {
    Capabilities most;
    for (const auto& target : targets_) {
      const Capabilities its = target->capabilities();
      most.metadata_concurrency = std::max(most.metadata_concurrency, its.metadata_concurrency);
      most.transfer_concurrency = std::max(most.transfer_concurrency, its.transfer_concurrency);
      most.knows_open_files = most.knows_open_files || its.knows_open_files;
    }
    return most;
  }

  Future<Entry> stat(const std::string& path) override {
    return call(path, Use::find, [](const Route& to) { return to.store->stat(to.path); })
        .map([name = std::string(base_name(path)), full = url(path),
              holds_mounts = holds_mounts(path)](Result<Entry> found) {
          if (holds_mounts && is_no_directory(found)) found = virtual_directory();
          Entry entry = unwrap(std::move(found));
          entry.name = name;
          entry.path = full;
          return entry;
        });
  }

  Future<Page> list(const std::string& path) override {
    Future<Page> own = started([&] {
      const Route to = route(path, Use::find);
      return to.store->list(to.path).map([alias = alias(path, to)](Result<Page> page) {
        return with_alias(alias.run([&] { return unwrap(std::move(page)); }), alias);
      });
    });
    std::vector<FixedEntry> fixed;
    for (std::string& name : table_.fixed_names(path)) {
      Future<Entry> entry = stat(join_path(path, name));
      fixed.push_back({.name = std::move(name), .entry = std::move(entry)});
    }
    return fixed.empty() ? std::move(own) : merge_listing(std::move(own), std::move(fixed));
  }

  Future<Pages> list_several(std::vector<std::string> paths) override {
    BatchListing* batch = nullptr;
    std::vector<std::string> inner;
    std::vector<Alias> aliases;
    for (const std::string& path : paths) {
      const Result<Route> to = attempt([&] { return route(path, Use::find); });
      auto* its = to && !holds_mounts(path) ? dynamic_cast<BatchListing*>(to->store) : nullptr;
      if (its == nullptr || (batch != nullptr && its != batch)) break;
      batch = its;
      inner.push_back(to->path);
      aliases.push_back(alias(path, *to));
    }
    if (batch == nullptr) return as_several(list(paths.front()));
    return batch->list_several(std::move(inner)).map([aliases](Result<Pages> listed) {
      Pages pages = aliases.front().run([&] { return unwrap(std::move(listed)); });
      for (auto&& [page, alias] : std::views::zip(pages, aliases)) {
        if (page) {
          page->page = with_alias(std::move(page->page), alias);
        } else {
          page = std::unexpected(alias.rename(page.error()));
        }
      }
      return pages;
    });
  }

  Future<void> make_directories(const std::string& path, std::uint16_t permissions) override {
    if (holds_mounts(path)) return Future<void>(Result<void>());
    return call(path, Use::make,
                [&](const Route& to) { return to.store->make_directories(to.path, permissions); });
  }

  Future<void> remove(const std::string& path, bool recursive) override {
    return started([&] {
      require_movable(path);
      return call(path, Use::find,
                  [&](const Route& to) { return to.store->remove(to.path, recursive); });
    });
  }

  Future<void> rename(const std::string& from, const std::string& to,
                      RenameOptions options) override {
    return started([&] {
      require_movable(from);
      require_movable(to);
      const Route source = route(from, Use::find);
      const Route target = route(to, Use::make);
      const bool may_cross = options_.renames_across_mounts && source.store == target.store;
      if (source.mount != target.mount && !may_cross) {
        fail(ErrorCode::unsupported,
             "cannot move {} to {}: they are under different mount points; copy it, then delete it",
             url(from), url(to));
      }
      return with_alias(
          with_alias(source.store->rename(source.path, target.path, options), alias(from, source)),
          alias(to, target));
    });
  }

  std::unique_ptr<Reader> open(const std::string& path) override {
    return open_file(path, Use::find, ErrorCode::is_a_directory,
                     [](const Route& to) { return to.store->open(to.path); });
  }

  std::unique_ptr<Writer> create(const std::string& path, CreateOptions options) override {
    return open_file(path, Use::make, ErrorCode::already_exists,
                     [&](const Route& to) { return to.store->create(to.path, options); });
  }

  std::unique_ptr<Writer> append(const std::string& path) override {
    return open_file(path, Use::make, ErrorCode::is_a_directory,
                     [](const Route& to) { return to.store->append(to.path); });
  }

  Future<bool> is_being_written(const std::string& path) override {
    return call(path, Use::find,
                [](const Route& to) { return to.store->is_being_written(to.path); });
  }

  std::optional<std::string> trash_root(const std::string& path) override {
    const std::optional<Route> to = table_.route(path);
    if (!to) return std::nullopt;
    const auto root = alias(path, *to).run([&] { return to->store->trash_root(to->path); });
    return root.transform([&](const std::string& its) { return table_.path_of(*to->mount, its); });
  }

  std::unique_ptr<TokenIssuer> token_issuer() override { return joint_token_issuer(targets_); }

  [[nodiscard]] std::string home() const override { return options_.home; }

  std::string web_url(const std::string& path) override {
    const std::optional<Location> to = mounted_at(path);
    if (!to) return url(path);
    std::string address = to->store->web_url(to->path);
    return address == to->url() ? url(path) : address;
  }

  std::string follow_link(const std::string& path) override {
    const std::optional<Route> to = table_.route(path);
    if (!to) return path;
    const std::string end = alias(path, *to).run([&] { return to->store->follow_link(to->path); });
    return end == to->path ? path : table_.path_of(*to->mount, end);
  }

  bool is_device(const std::string& path) override {
    const std::optional<Location> to = mounted_at(path);
    return to && to->store->is_device(to->path);
  }

  void require(Freshness freshness) override {
    for (const auto& target : targets_) target->require(freshness);
  }

  [[nodiscard]] std::optional<Location> mounted_at(const std::string& path) const override {
    std::optional<Route> to = attempt([&] { return table_.route(path); }).value_or(std::nullopt);
    if (!to) return std::nullopt;
    return Location{.store = to->mount->target->store, .path = std::move(to->path)};
  }

  void require_movable(const std::string& path) const override {
    if (!table_.is_fixed(path)) return;
    fail(ErrorCode::invalid_path,
         "{}: {}, so it cannot be moved, replaced or deleted; name what is inside the mount point",
         url(path), holds_mounts(path) ? "holds a mount point" : "is a mount point");
  }

 private:
  [[nodiscard]] bool holds_mounts(std::string_view path) const {
    return !table_.fixed_names(path).empty();
  }

  [[nodiscard]] Route route(std::string_view path, Use use) const {
    if (std::optional<Route> to = table_.route(path)) return *std::move(to);
    if (use == Use::find) {
      fail(ErrorCode::not_found, "{}{}: no such file or directory; no mount point covers it",
           options_.prefix, path);
    }
    fail(ErrorCode::permission_denied, "{}{}: cannot be made, because no mount point covers it",
         options_.prefix, path);
  }

  [[nodiscard]] Alias alias(std::string_view path, const Route& to) const {
    return {.target = to.store->url(to.path), .view = url(path)};
  }

  /// Starts a call in the store that has `path`.
  template <class Start>
  std::invoke_result_t<Start, Route> call(const std::string& path, Use use, Start start) {
    return started([&] {
      const Route to = route(path, use);
      return with_alias(start(to), alias(path, to));
    });
  }

  template <class Open>
  std::invoke_result_t<Open, Route> open_file(const std::string& path, Use use,
                                              ErrorCode if_directory, Open open) {
    if (holds_mounts(path)) fail(if_directory, "{}: is a directory", url(path));
    const Route to = route(path, use);
    const Alias names = alias(path, to);
    return howdah::with_alias(names.run([&] { return open(to); }), names);
  }

  const MountTable table_;
  const ViewStoreOptions options_;
  std::vector<std::shared_ptr<Store>> targets_;
};

}  // namespace

std::shared_ptr<Store> make_view_store(ViewStoreOptions options) {
  return std::make_shared<ViewStore>(std::move(options));
}

}  // namespace howdah
