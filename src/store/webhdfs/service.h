#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/fork.h"
#include "store/webhdfs/json.h"
#include "store/webhdfs/server.h"
#include "store/webhdfs/shortcuts.h"

namespace howdah::webhdfs {

/// Of any reply but a file's bytes, and of each thousand entries in a listing.
inline constexpr std::size_t longest_reply = std::size_t{8} << 20U;

/// One operation of the REST API.
///
///     service.call(Call{.op = "GETACLSTATUS", .path = path})["AclStatus"]
///     service.call(Call{.method = "PUT", .op = "SETOWNER", .path = path}.with("owner", name))
struct Call {
  std::string_view method = "GET";
  std::string_view op;
  std::string path;
  /// Doing it twice is not the same as doing it once, so a lost reply is `outcome_unknown`.
  bool once = false;
  /// Encoded, each after a '&'.
  std::string parameters;

  [[nodiscard]] Call with(std::string_view name, std::string_view value) && {
    net::add_parameter(parameters, name, value);
    return std::move(*this);
  }
};

/// Where one transfer has been sent so far, and how that went.
struct Route {
  /// The host that has the current attempt; empty until there is one.
  std::string host;
  /// Where the last redirect led. It may hold a token.
  std::string url;
  /// Whether the host is the server that was asked, and not a DataNode.
  bool through_gateway = false;
  std::vector<std::string> avoided;
  unsigned failures = 0;
  unsigned retries = 0;
};

/// The servers behind one URI, as one process knows them: failover, retries and redirects. Calls
/// block, and errors do not name the path. Thread-safe.
class Service {
 public:
  explicit Service(const Settings& configured);

  const Settings& settings;

  /// Null if the reply has no body.
  Json call(const Call& call);
  /// For a reply of any length. `take` may be called again, after an attempt that failed.
  void call(const Call& call, const std::function<void(net::HttpExchange&)>& take);

  // Calls that carry a file's bytes, to or from wherever the server points.

  std::unique_ptr<net::HttpExchange> download(const Call& call, Route& route);
  /// The second half of `download`, at a DataNode's `url` that is known already.
  std::unique_ptr<net::HttpExchange> download_from(const Call& call, std::string url);
  /// Null if the server has done the call, without a body, instead of pointing anywhere.
  std::unique_ptr<net::HttpExchange> upload(const Call& call, Route& route,
                                            std::optional<std::uint64_t> length);
  /// After a transfer has failed, whether to try it again. It pauses first.
  bool try_again(Route& route, const Error& error) const;

  /// Throws `invalid_path` if the server would take `path` for another.
  void require_understood(const std::string& path);
  /// The URL of `path` on the server that answered last.
  [[nodiscard]] std::string web_url(std::string_view path) const;

  /// What a server turns out to lack. Each starts as false, and is set at its first refusal.
  struct Lacks {
    std::atomic<bool> paged_listing;
    std::atomic<bool> create_flags;
    std::atomic<bool> replicated_flag;
    std::atomic<bool> located_blocks;
    std::atomic<bool> trash_option;
  } lacks{};

  Shortcuts shortcuts;

  /// An answer about the server that `find` gives once, unless threads race for it.
  bool fact(const std::string& name, const std::function<bool()>& find);

 private:
  /// Does `work` on one server after another, until one serves it.
  void on_active(const std::function<void(Server&)>& work);
  /// Throws as a standby would if `server` is an observer.
  void require_active(Server& server);
  [[nodiscard]] net::HttpRequest request_for(const Call& call, const Server& server) const;
  /// The first of a transfer's two requests.
  Answer ask(Server& server, const Call& call, Route& route);
  net::HttpRequest follow(Server& server, const Call& call, const net::HttpResponse& redirect,
                          Route& route);
  std::string transfer_token();
  void keep_transfer_token(std::string_view token);

  const std::unique_ptr<net::HttpClient> http_;
  std::deque<Server> servers_;
  std::atomic<std::size_t> active_ = 0;
  std::mutex mutex_;
  std::map<std::string, bool> facts_;
  std::string transfer_token_;
  Deadline transfer_token_stale_;
};

/// A Service for each process. Readers and writers keep it alive.
class Site {
 public:
  explicit Site(Settings configured) : settings(std::move(configured)) {}

  const Settings settings;
  Service& service() { return service_.get(settings); }

 private:
  PerProcess<Service> service_;
};

}  // namespace howdah::webhdfs
