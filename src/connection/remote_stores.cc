#include "connection/remote_stores.h"

#include <functional>
#include <utility>

#include "base/log.h"
#include "base/path.h"
#include "connection/mount_tables.h"
#include "connection/schemes.h"

namespace howdah {

RemoteStores::RemoteStores(const ClientOptions& options, SoleServers sole_servers,
                           std::string connection)
    : options_(options),
      sole_servers_(std::move(sole_servers)),
      connection_(std::move(connection)),
      configuration_(
          std::make_shared<hadoop::Configuration>(load_configuration(options, ambient()))) {}

const std::optional<Uri>& RemoteStores::default_fs() {
  if (default_fs_) return default_fs_;
  std::string text = configuration_->get("fs.defaultFS").value_or("");
  if (text.empty()) return default_fs_;
  // Hadoop still takes these two old forms.
  if (text == "local") text = "file:///";
  if (!text.contains('/')) text.insert(0, "hdfs://");
  const Uri uri = parse_uri(text);
  if (uri.scheme.empty() || (uri.scheme == "hdfs" && uri.authority.empty())) {
    fail(ErrorCode::configuration, "{}needs a scheme and a host, as in hdfs://namenode:8020",
         default_fs_source());
  }
  if (!is_remote_scheme(uri.scheme) && uri.scheme != "file")
    refuse_scheme(uri.scheme, default_fs_source());
  return default_fs_ = uri;
}

Location RemoteStores::locate_bare(const std::string& path) {
  Uri uri = default_fs().value_or(Uri());
  uri.path = path;
  return locate(std::move(uri));
}

Location RemoteStores::locate(Uri uri) {
  const std::string written = uri.path;
  complete(uri);
  // A part of the path that went into the authority is still printed after a connection's name.
  const std::string prefix =
      connection_.empty() ? ""
                          : connection_ + ":" + written.substr(0, written.size() - uri.path.size());
  std::optional<std::string> table;
  if (uri.scheme == "hdfs") table = table_for_hdfs(*configuration_, uri.authority);
  if (uri.scheme == "viewfs") table = table_for_viewfs(*configuration_, uri.authority);
  const std::shared_ptr<Store> found =
      table ? view(*table, prefix.empty() ? uri.scheme + "://" + *table : prefix)
            : store(uri, prefix);
  return {.store = found,
          .path = normalize_path(uri.path.starts_with('/') ? uri.path
                                                           : join_path(found->home(), uri.path))};
}

Ambient RemoteStores::ambient() const {
  return connection_.empty() ? Ambient::used : Ambient::ignored;
}

std::string_view RemoteStores::default_fs_source() const {
  return options_.fs.empty() ? "fs.defaultFS: " : "--fs: ";
}

const hadoop::Identity& RemoteStores::identity() {
  if (!identity_) {
    identity_ = choose_identity(options_, *configuration_, ambient());
    log_line("acting as {}", identity_->effective_user());
  }
  return *identity_;
}

void RemoteStores::complete(Uri& uri) {
  const Scheme* const scheme = find_scheme(uri.scheme);
  if (scheme != nullptr && scheme->complete != nullptr) {
    scheme->complete(uri.scheme, uri.authority, uri.path, *configuration_, connection_.empty());
  }
  if (!uri.authority.empty()) return;
  const std::optional<Uri>& fallback = default_fs();
  if (fallback && fallback->scheme == uri.scheme) uri.authority = fallback->authority;
  if (!uri.authority.empty() || uri.scheme == "viewfs") return;
  const bool is_hdfs = uri.scheme == "hdfs";
  fail(ErrorCode::configuration,
       "{0}://{1}: names no {2}, and fs.defaultFS is not {3}; write {0}://{4}{1} or give --conf "
       "or --fs",
       uri.scheme, uri.path, is_hdfs ? "cluster" : "server or bucket",
       is_hdfs ? "HDFS" : "of this scheme", is_hdfs ? "namenode" : "NAME");
}

std::shared_ptr<Store> RemoteStores::store(const Uri& uri, const std::string& prefix) {
  if (!is_host_and_port(uri.authority)) {
    // Not shown: it may be the start of a password that holds a '/'.
    fail(ErrorCode::usage, "an {}:// address has a port that is not a number", uri.scheme);
  }
  const std::string origin = uri.scheme + "://" + uri.authority;
  const bool usual_port = uri.scheme == "hdfs" && !has_port(uri.authority);
  std::shared_ptr<Store>& store = stores_[usual_port ? origin + ":8020" : origin];
  if (!store) {
    log_line("using {}{}{}", origin, connection_.empty() ? "" : " for the connection ",
             connection_);
    store = find_scheme(uri.scheme)
                ->make_store({.scheme = uri.scheme,
                              .authority = uri.authority,
                              .configuration = configuration_,
                              .identity = std::bind_front(&RemoteStores::identity, this),
                              .retries = options_.retries,
                              .retry_interval = options_.retry_interval,
                              .prefix = prefix.empty() ? origin : prefix,
                              .use_environment = connection_.empty(),
                              .sole_servers = sole_servers_});
  }
  return store;
}

std::shared_ptr<Store> RemoteStores::view(const std::string& table, const std::string& prefix) {
  std::shared_ptr<Store>& view = views_[prefix];
  if (!view) {
    const std::string user(identity().effective_user());
    view = open_mount_table(*configuration_, {.table = table,
                                              .prefix = prefix,
                                              .user = user.substr(0, user.find_first_of("/@")),
                                              .store_at = [this](Uri& uri) {
                                                complete(uri);
                                                return store(uri, "");
                                              }});
  }
  return view;
}

}  // namespace howdah
