#include "connection/mount_tables.h"

#include <algorithm>

#include "base/path.h"
#include "connection/schemes.h"
#include "store/local/local_store.h"
#include "store/viewfs/view_store.h"

namespace howdah {
namespace {

using hadoop::Configuration;

std::string prefix_of(std::string_view table) {
  return fmt::format("fs.viewfs.mounttable.{}.", table);
}

class TableReader {
 public:
  TableReader(const Configuration& configuration, const ViewRequest& request)
      : configuration_(configuration), request_(request), prefix_(prefix_of(request.table)) {}

  std::vector<Mount> read() && {
    for (const std::string& key : configuration_.keys_under(prefix_)) add(key);
    if (mounts_.empty()) {
      fail(ErrorCode::configuration,
           "{}: no key starts with {}link; give the cluster's core-site.xml with --conf",
           request_.prefix, prefix_);
    }
    if (mounts_.size() > 1 && configuration_.get(prefix_ + "linkMergeSlash")) {
      fail(ErrorCode::configuration, "{}linkMergeSlash must be the table's only link", prefix_);
    }
    return std::move(mounts_);
  }

 private:
  void add(const std::string& key) {
    const std::string_view entry = std::string_view(key).substr(prefix_.size());
    const std::string_view kind = entry.substr(0, entry.find('.'));
    // The second looks like an entry of the table "default".
    if (kind == "homedir" || key == "fs.viewfs.mounttable.default.name.key") return;
    const Error refusal = make_error(
        ErrorCode::unsupported, "{}: {} is not supported; use the target's own URL", key, kind);
    if (entry == "linkFallback" || entry == "linkMergeSlash") {
      mounts_.push_back({.path = "/", .target = target(key)});
    } else if (kind == "link") {
      mounts_.push_back({.path = mount_point(key, entry.substr(4)), .target = target(key)});
    } else if (kind == "linkMerge" || kind == "linkNfly") {
      const std::string_view path = entry.substr(std::min(entry.find("./"), entry.size()));
      mounts_.push_back({.path = mount_point(key, path), .target = std::unexpected(refusal)});
    } else if (kind == "linkRegex") {
      throw Error(refusal);  // It may claim any path.
    } else {
      fail(ErrorCode::configuration, "{}: {} is no kind of link", key, kind);
    }
  }

  /// `text` is the end of the key, from the dot on.
  [[nodiscard]] std::string mount_point(const std::string& key, std::string_view text) const {
    std::string path = text.starts_with("./") ? normalize_path(text.substr(1)) : "/";
    if (path == "/") {
      fail(ErrorCode::configuration, "{}: must end in an absolute path other than /", key);
    }
    if (std::ranges::contains(mounts_, path, &Mount::path)) {
      fail(ErrorCode::configuration, "{}: {} is mounted twice", key, path);
    }
    return path;
  }

  [[nodiscard]] Result<Location> target(const std::string& key) const {
    Uri uri = parse_uri(configuration_.get(key).value_or(""));
    return attempt([&] {
             if (uri.path.contains('%')) {
               fail(ErrorCode::unsupported, "a target with percent-encoding is not supported");
             }
             std::shared_ptr<Store> store = store_at(uri);
             return Location{.store = std::move(store), .path = normalize_path("/" + uri.path)};
           })
        .transform_error([&](const Error& error) { return error.about(key); });
  }

  [[nodiscard]] std::shared_ptr<Store> store_at(Uri& uri) const {
    if (uri.scheme == "file" && uri.authority.empty()) return local_;
    if (uri.scheme.empty() || uri.scheme == "file" ||
        (uri.scheme == "hdfs" && uri.authority.empty())) {
      fail(ErrorCode::configuration, "the target must be hdfs://cluster/path or file:///path");
    }
    if (find_scheme(uri.scheme) == nullptr) {
      fail(ErrorCode::unsupported, "{}: targets are not supported", uri.scheme);
    }
    return request_.store_at(uri);
  }

  const Configuration& configuration_;
  const ViewRequest& request_;
  const std::string prefix_;
  const std::shared_ptr<Store> local_ = make_local_store();
  std::vector<Mount> mounts_;
};

}  // namespace

std::string table_for_viewfs(const Configuration& configuration, const std::string& authority) {
  if (!authority.empty()) return authority;
  return configuration.get("fs.viewfs.mounttable.default.name.key").value_or("default");
}

std::optional<std::string> table_for_hdfs(const Configuration& configuration,
                                          const std::string& authority) {
  const std::string implementation = configuration.get("fs.hdfs.impl").value_or("");
  if (!implementation.ends_with(".ViewFileSystemOverloadScheme") &&
      !implementation.ends_with(".ViewDistributedFileSystem")) {
    return std::nullopt;
  }
  if (configuration.get("fs.viewfs.mounttable.path")) {
    fail(ErrorCode::unsupported,
         "fs.viewfs.mounttable.path is not supported; put the links in core-site.xml instead");
  }
  const bool drop_port = has_port(authority) &&
                         configuration.get_bool("fs.viewfs.ignore.port.in.mount.table.name", true);
  std::string table = drop_port ? authority.substr(0, authority.rfind(':')) : authority;
  if (configuration.keys_under(prefix_of(table)).empty()) return std::nullopt;
  return table;
}

std::shared_ptr<Store> open_mount_table(const Configuration& configuration,
                                        const ViewRequest& request) {
  const std::string homes =
      configuration.get(prefix_of(request.table) + "homedir").value_or("/user");
  std::vector<Mount> mounts = TableReader(configuration, request).read();
  // A cluster knows better who the user is: a token's owner, perhaps.
  const auto on_hdfs = std::ranges::find_if(mounts, [](const Mount& mount) {
    return mount.target && mount.target->url().starts_with("hdfs:");
  });
  const std::string user = on_hdfs == mounts.end()
                               ? request.user
                               : std::string(base_name(on_hdfs->target->store->home()));
  return make_view_store({.prefix = request.prefix,
                          .mounts = std::move(mounts),
                          .home = normalize_path(fmt::format("/{}/{}", homes, user)),
                          .renames_across_mounts = configuration.get("fs.viewfs.rename.strategy") ==
                                                   "SAME_FILESYSTEM_ACROSS_MOUNTPOINT"});
}

}  // namespace howdah
