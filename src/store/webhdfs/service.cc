#include "store/webhdfs/service.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/backoff.h"
#include "base/log.h"
#include "base/text.h"
#include "hadoop/auth/token_refusals.h"
#include "hadoop/rpc/remote_error.h"
#include "store/webhdfs/refusal.h"

namespace howdah::webhdfs {
namespace {

using namespace std::chrono_literals;

bool is_redirect(const Answer& answer) {
  constexpr int temporary_redirect = 307;
  return answer.head.status == temporary_redirect && answer.head.header("location");
}

std::unique_ptr<net::HttpExchange> body_of(Answer answer, bool change) {
  if (!answer.body) throw refusal(answer.head, change);
  return std::move(answer.body);
}

/// A NameNode's redirect may lead to another file than `path`: Java composes accents in a URL
/// (Unicode's form C), and leaves '+' for some DataNodes to read as a space. A router may have
/// changed the path on purpose, so only the parts that are at risk are put back.
std::string with_names_restored(const std::string& url, std::string_view path) {
  constexpr std::string_view api = "/webhdfs/v1/";
  constexpr unsigned char first_that_composes = 0xcc;  // The first byte of U+0300.
  const std::size_t end = std::min(url.find('?'), url.size());
  const std::size_t start = url.find(api);
  if (start >= end) return url;
  const std::size_t root = start + api.size() - 1;
  const auto given = split(std::string_view(url).substr(root, end - root), '/');
  const auto meant = split(path, '/');
  std::string restored = url.substr(0, root);
  for (std::size_t part = 1; part < given.size(); ++part) {
    restored += '/';
    if (given.size() == meant.size() && std::ranges::any_of(meant[part], [](unsigned char byte) {
          return byte >= first_that_composes;
        })) {
      restored += net::percent_encode(meant[part]);
    } else {
      for (const char c : given[part]) restored += c == '+' ? "%2B" : std::string(1, c);
    }
  }
  return restored + url.substr(end);
}

std::string_view token_in(std::string_view url) {
  constexpr std::string_view name = "&delegation=";
  const std::size_t at = url.find(name);
  if (at == std::string_view::npos) return {};
  url.remove_prefix(at + name.size());
  return url.substr(0, url.find('&'));
}

}  // namespace

Service::Service(const Settings& configured)
    : settings(configured), http_(net::make_http_client(configured.http)) {
  settings.confirm_secret();
  for (const net::Origin& origin : settings.servers)
    servers_.emplace_back(origin, settings, *http_);
}

Json Service::call(const Call& call) {
  std::string text;
  this->call(call, [&](net::HttpExchange& body) {
    // The change has been made, and all that is left is to hear how.
    std::optional<CleanupScope> settle;
    if (call.once) settle.emplace();
    text.clear();
    net::read_body(body, text, longest_reply);
  });
  return Json::parse(text);
}

void Service::call(const Call& call, const std::function<void(net::HttpExchange&)>& take) {
  on_active([&](Server& server) {
    take(*body_of(server.send(request_for(call, server), settings.token), call.once));
  });
}

void Service::on_active(const std::function<void(Server&)>& work) {
  Backoff patience(50ms, settings.longest_pause, 4 * settings.longest_pause);
  Duration pause = settings.first_pause;
  unsigned failovers = 0;
  unsigned retries = 0;
  const bool has_spares = servers_.size() > 1;
  hadoop::TokenRefusals refusals(servers_.size(), has_spares && !settings.token.empty());
  for (std::size_t index = active_;;) {
    Server& server = servers_[index];
    const Result<void> done = attempt([&] {
      if (has_spares) require_active(server);
      work(server);
    });
    if (done) {
      active_ = index;
      return;
    }
    const Error& error = done.error();
    const hadoop::Remedy remedy = hadoop::remedy_for(error);
    if (remedy == hadoop::Remedy::try_later && patience.sleep()) continue;
    const bool is_down = refusals.count(error.about(server.origin.text())) ||
                         error.lost_connection() || remedy == hadoop::Remedy::try_another_server;
    if (!is_down && remedy == hadoop::Remedy::none && !error.remote_type().empty()) {
      active_ = index;  // It has served, and the error is about the path.
      throw Error(error);
    }
    if (is_down && refusals.is_final()) throw refusals.latest_or(error);
    server.active_until = Deadline::min();
    if (is_down && has_spares && failovers++ < settings.max_failovers) {
      index = (index + 1) % servers_.size();
      log_line("failing over to {}: {}", servers_[index].origin.text(), error.message());
      if (failovers % servers_.size() != 0) continue;
      sleep_for(with_jitter(pause));
      pause = std::min(2 * pause, settings.longest_pause);
    } else if (error.lost_connection() && retries++ < settings.retries) {
      log_line("retrying at {}: {}", server.origin.text(), error.message());
      sleep_for(settings.retry_interval);
      failovers = 0;
    } else {
      const bool is_cancelled = error.code() == ErrorCode::cancelled;
      throw is_cancelled ? error : error.about(server.origin.text());
    }
  }
}

// Over HTTP an observer answers reads however far behind it is, and says nothing of that. But it
// turns away any change. This one changes nothing: it sets no time, on an inode that cannot exist,
// and the active NameNode says so before it checks any permission.
void Service::require_active(Server& server) {
  // An administrator needs longer to make an active NameNode an observer.
  constexpr auto trusted_for = 5s;
  const Deadline now = Clock::now();
  if (now < server.active_until.load()) return;
  const Call change{.method = "PUT", .op = "SETTIMES", .path = "/.reserved/.inodes/0"};
  const Answer answer = server.send(request_for(change, server), settings.token);
  if (!answer.body) {
    const Error error = refusal(answer.head, false);
    if (error.lost_connection() || error.code() == ErrorCode::authentication ||
        hadoop::remedy_for(error) == hadoop::Remedy::try_another_server) {
      throw Error(error);
    }
  }
  server.active_until = now + trusted_for;
}

net::HttpRequest Service::request_for(const Call& call, const Server& server) const {
  return {.method = std::string(call.method),
          .url = fmt::format("{}?op={}{}{}", server.url_of(call.path), call.op, call.parameters,
                             settings.parameters),
          .headers = {{.name = settings.csrf_header, .value = "true"},
                      {.name = "Content-Type", .value = "application/octet-stream"}},
          .once = call.once};
}

Answer Service::ask(Server& server, const Call& call, Route& route) {
  net::HttpRequest request = request_for(call, server);
  request.once = false;  // It only asks where to go.
  if (!route.avoided.empty()) {
    net::add_parameter(request.url, "excludedatanodes",
                       fmt::format("{}", fmt::join(route.avoided, ",")));
  }
  const std::string token = transfer_token();
  Answer answer = server.send(std::move(request), token);
  if (answer.body || is_redirect(answer)) return answer;
  const Error error = refusal(answer.head, false);
  if (!route.avoided.empty() && hadoop::is_remote(error, "IOException")) {
    route.avoided.clear();  // No other has the block.
  } else if (token != settings.token && error.code() == ErrorCode::authentication) {
    keep_transfer_token({});
  } else {
    throw Error(error);
  }
  return ask(server, call, route);
}

net::HttpRequest Service::follow(Server& server, const Call& call,
                                 const net::HttpResponse& redirect, Route& route) {
  net::HttpRequest request = request_for(call, server);
  request.url =
      with_names_restored(std::string(redirect.header("location").value_or("")), call.path);
  if (request.url.starts_with('/')) request.url.insert(0, server.origin.text());
  const auto origin = net::origin_of(request.url);
  if (!origin) fail(ErrorCode::protocol, "it redirects to what is no HTTP address");
  if (server.origin.tls && !origin->tls) {
    fail(ErrorCode::protocol, "it redirects to {}, which has no TLS", origin->text());
  }
  route.through_gateway = origin->text() == server.origin.text();
  if (route.through_gateway) {
    server.authorize(request);
  } else if (transfer_token().empty()) {
    keep_transfer_token(token_in(request.url));
  }
  route.host = origin->address.host;
  route.url = request.url;
  return request;
}

std::unique_ptr<net::HttpExchange> Service::download(const Call& call, Route& route) {
  route.host.clear();
  Answer answer;
  net::HttpRequest request;
  on_active([&](Server& server) {
    answer = ask(server, call, route);
    if (!answer.body) {
      request = follow(server, call, answer.head, route);
      return;
    }
    route.host = server.origin.address.host;
    route.through_gateway = true;
  });
  if (answer.body) return std::move(answer.body);
  return body_of(answer_to(unwrap(http_->start(request))), false);
}

std::unique_ptr<net::HttpExchange> Service::download_from(const Call& call, std::string url) {
  net::HttpRequest request = request_for(call, servers_[active_]);
  request.url = std::move(url);
  return body_of(answer_to(unwrap(http_->start(request))), false);
}

std::unique_ptr<net::HttpExchange> Service::upload(const Call& call, Route& route,
                                                   std::optional<std::uint64_t> length) {
  route.host.clear();
  net::HttpRequest request;
  on_active([&](Server& server) {
    if (settings.is_data_lake) {
      request = request_for(call, server);
      server.authorize(request);
      route.host = server.origin.address.host;
      route.through_gateway = true;
    } else if (const Answer answer = ask(server, call, route); !answer.body) {
      request = follow(server, call, answer.head, route);
    }
  });
  if (request.url.empty()) return nullptr;
  request.once = true;
  return unwrap(http_->start_upload(request, length));
}

bool Service::try_again(Route& route, const Error& error) const {
  constexpr unsigned most_failures = 9;
  constexpr unsigned weight_of_silence = 3;
  const bool is_throttled = hadoop::remedy_for(error) == hadoop::Remedy::try_later;
  // Without a host it is the server that failed, and that has had its retries.
  if (route.host.empty() || !(error.lost_connection() || is_throttled)) return false;
  if (!route.through_gateway) route.avoided.push_back(route.host);
  route.failures += error.code() == ErrorCode::timeout ? weight_of_silence : 1;
  if (route.failures < most_failures) {
    sleep_for(with_jitter((is_throttled ? 100ms : 5ms) * (1U << route.failures)));
    return true;
  }
  if (route.retries++ >= settings.retries) return false;
  route.failures = 0;
  sleep_for(settings.retry_interval);
  return true;
}

// A secured NameNode issues a token for each transfer that comes without one, and keeps it for
// days. So the first is used for the transfers after it.
std::string Service::transfer_token() {
  if (!settings.token.empty()) return settings.token;
  const std::scoped_lock lock(mutex_);
  return Clock::now() < transfer_token_stale_ ? transfer_token_ : "";
}

void Service::keep_transfer_token(std::string_view token) {
  const std::scoped_lock lock(mutex_);
  transfer_token_ = token;
  transfer_token_stale_ = Clock::now() + 10min;
}

// Some releases, such as 3.1.1, and gateways decode a path twice, or cut it at ';'. The message
// about a missing file shows what became of its name.
void Service::require_understood(const std::string& path) {
  for (const std::string sample : {"+", "%41", ";"}) {
    if (!path.contains(sample.front())) continue;
    const bool is_kept = fact(sample, [&] {
      const std::string start = "howdah-" + random_name();
      const std::string name = start + sample + "z";
      const auto reply = attempt([&] { call({.op = "GETFILESTATUS", .path = "/" + name}); });
      if (reply) return true;
      if (reply.error().remote_type().empty()) unwrap(reply);
      const std::string& said = reply.error().trace();
      return !said.contains(start) || said.contains(name);
    });
    if (!is_kept) {
      fail(ErrorCode::invalid_path,
           "this server misreads '{}' in a name, and would act on another file; use hdfs://",
           sample.front());
    }
  }
}

bool Service::fact(const std::string& name, const std::function<bool()>& find) {
  std::unique_lock lock(mutex_);
  if (const auto known = facts_.find(name); known != facts_.end()) return known->second;
  lock.unlock();
  const bool found = find();
  lock.lock();
  return facts_[name] = found;
}

std::string Service::web_url(std::string_view path) const { return servers_[active_].url_of(path); }

}  // namespace howdah::webhdfs
