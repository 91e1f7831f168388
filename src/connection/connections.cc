#include "connection/connections.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <ranges>

#include "base/fork.h"
#include "base/path.h"
#include "base/text.h"
#include "connection/remote_stores.h"
#include "connection/schemes.h"
#include "connection/uri.h"
#include "store/local/local_store.h"
#include "store/read_only_store.h"
#include "store/webhdfs/secrets.h"

namespace howdah {
namespace {

/// The normal, absolute form of a local path. The system resolves it up to its last "..", since
/// after a link that does not lead back to where the text says.
std::string absolute_local_path(const std::string& path) {
  namespace fs = std::filesystem;
  if (path.contains('\0')) fail(ErrorCode::invalid_path, "a path cannot hold a NUL character");
  const std::size_t last_parent = ("/" + path + "/").rfind("/../");
  if (last_parent == std::string::npos && path.starts_with('/')) return normalize_path(path);
  const std::size_t resolved = last_parent == std::string::npos ? 0 : last_parent + 2;
  std::error_code error;
  const fs::path start = fs::canonical(resolved == 0 ? "." : path.substr(0, resolved), error);
  if (error) throw system_error(error.value(), "file:" + path);
  return normalize_path(start.string() + "/" + path.substr(resolved));
}

}  // namespace

class Connections::State {
 public:
  State(ClientOptions options, FindConnection find_saved)
      : options_(std::move(options)), find_saved_(std::move(find_saved)) {}

  [[nodiscard]] Location local(const std::string& path) const {
    return {.store = local_, .path = absolute_local_path(path)};
  }

  [[nodiscard]] Location file_url(const Uri& uri) const {
    if (!uri.authority.empty() && uri.authority != "localhost") {
      fail(ErrorCode::usage,
           "a file: path cannot name a host; write file:///absolute/path or file:relative/path");
    }
    if (uri.path.empty()) fail(ErrorCode::usage, "the path after file: is empty");
    return local(uri.path);
  }

  Location remote_url(Uri uri) {
    if (uri.authority.empty() && !uri.path.starts_with('/')) {
      const char* const name = uri.scheme == "viewfs" ? "table" : "NAME";
      fail(ErrorCode::usage, "{0}:{1}: write {0}:///absolute/path or {0}://{2}/path", uri.scheme,
           uri.path, uri.scheme == "hdfs" ? "namenode" : name);
    }
    if (uri.path.empty()) uri.path = "/";
    return with_own_stores([&](RemoteStores& stores) { return stores.locate(uri); });
  }

  Location bare(const std::string& path, Intent intent) {
    if (path.starts_with("./") || path.starts_with("../")) return implicitly_local(path, intent);
    return with_own_stores([&](RemoteStores& stores) {
      const std::optional<Uri>& default_fs = stores.default_fs();
      if (default_fs && is_remote_scheme(default_fs->scheme)) {
        return stores.locate_bare(path);
      }
      if (!default_fs && intent != Intent::read) {
        fail(ErrorCode::usage,
             "{}: no default file system is configured; for a cluster give --conf or --fs, and "
             "for the local disk write {}",
             path, file_form(path));
      }
      return implicitly_local(path, intent);
    });
  }

  [[nodiscard]] bool may_be_saved(const std::string& scheme) const {
    return find_saved_ && !scheme.empty() && !is_reserved_scheme(scheme);
  }

  [[nodiscard]] ClusterSource source_of(const std::string& scheme) const {
    return may_be_saved(scheme) ? find_saved_(scheme, options_)
                                : ClusterSource{.options = options_};
  }

  Location saved(const Uri& uri) {
    Shared& shared = shared_.get();
    const std::scoped_lock lock(shared.mutex);
    auto known = shared.saved.find(uri.scheme);
    const ClusterSource source =
        known == shared.saved.end() ? source_of(uri.scheme) : ClusterSource();
    // An empty path may be an unset shell variable, and must not pass for the home directory.
    if (!uri.authority.empty() || uri.path.empty()) {
      fail(ErrorCode::usage, "{0} is a saved connection; write {0}:/path, with one slash",
           uri.scheme);
    }
    try {
      if (known == shared.saved.end()) {
        known =
            shared.saved
                .try_emplace(uri.scheme, source.options, sole_servers_of(source), source.connection)
                .first;
      }
      return known->second.locate_bare(uri.path);
    } catch (const Error& error) {
      throw error.about("connection " + uri.scheme);
    }
  }

  void expect(Uri uri) const {
    if (uri.scheme.empty()) uri = parse_uri(options_.fs);
    SoleServers servers = sole_servers_;
    // Only by -D does a secret of the run reach a saved connection.
    if (may_be_saved(uri.scheme) && !options_.settings.empty()) {
      const ClusterSource source = source_of(uri.scheme);
      servers = sole_servers_of(source);
      uri = parse_uri(source.options.fs);
    }
    const bool is_web = uri.scheme == "webhdfs" || uri.scheme == "swebhdfs";
    if (is_web && !uri.authority.empty() && !uri.authority.contains('$')) {
      webhdfs::expect_server(servers, uri.authority);
    }
  }

  std::vector<std::string> sole_connections() {
    Shared& shared = shared_.get();
    const std::scoped_lock lock(shared.mutex);
    if (shared.own) return {};
    return shared.saved | std::views::keys | std::ranges::to<std::vector>();
  }

 private:
  struct Shared {
    std::mutex mutex;
    std::optional<RemoteStores> own;
    std::map<std::string, RemoteStores> saved;
  };

  [[nodiscard]] SoleServers sole_servers_of(const ClusterSource& saved) const {
    SoleServers::Keys of_run;
    for (const std::string& setting : saved.options.settings) {
      const std::string key(trim(std::string_view(setting).substr(0, setting.find('='))));
      of_run.erase(key);  // The last one counts.
      if (std::ranges::contains(options_.settings, setting)) of_run.insert(key);
    }
    return sole_servers_.for_connection(saved.connection, std::move(of_run));
  }

  static std::string file_form(const std::string& path) {
    return (path.starts_with("//") ? "file://" : "file:") + path;
  }

  [[nodiscard]] Location implicitly_local(const std::string& path, Intent intent) const {
    if (intent == Intent::remove) {
      fail(ErrorCode::usage, "{}: is on the local disk; to delete there, write {}", path,
           file_form(path));
    }
    return local(path);
  }

  template <class Work>
  Location with_own_stores(Work work) {
    Shared& shared = shared_.get();
    const std::scoped_lock lock(shared.mutex);
    if (!shared.own) shared.own.emplace(options_, sole_servers_);
    return work(*shared.own);
  }

  ClientOptions options_;
  FindConnection find_saved_;
  SoleServers sole_servers_;
  std::shared_ptr<Store> local_ = make_local_store();
  PerProcess<Shared> shared_;
};

Connections::Connections(ClientOptions options, FindConnection find_saved)
    : state_(std::make_unique<State>(std::move(options), std::move(find_saved))) {}

Connections::~Connections() = default;

Location Connections::resolve(std::string_view path, Intent intent) {
  if (path.empty()) fail(ErrorCode::usage, "the path is empty");
  const Uri uri = parse_uri(path);
  Location location = [&] {
    if (uri.scheme.empty()) return state_->bare(uri.path, intent);
    if (uri.scheme == "file") return state_->file_url(uri);
    if (is_remote_scheme(uri.scheme)) return state_->remote_url(uri);
    if (state_->may_be_saved(uri.scheme)) return state_->saved(uri);
    refuse_scheme(uri.scheme, "");
  }();
  // What is changed or deleted must never be chosen by a stale read.
  location.store->require(intent == Intent::read ? Freshness::as_of_now : Freshness::always);
  return guard_ ? guard_(location) : location;
}

void Connections::expect(std::string_view path) {
  std::ignore = attempt([&] { state_->expect(parse_uri(path)); });
}

void Connections::make_read_only() { guard_ = make_read_only_guard(); }

ClusterSource Connections::source_of(std::string_view path) const {
  return state_->source_of(parse_uri(path).scheme);
}

std::vector<std::string> Connections::sole_connections() const {
  return state_->sole_connections();
}

}  // namespace howdah
