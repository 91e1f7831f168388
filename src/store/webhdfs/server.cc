#include "store/webhdfs/server.h"

#include "store/webhdfs/json.h"

namespace howdah::webhdfs {

Answer answer_to(std::unique_ptr<net::HttpExchange> exchange) {
  constexpr std::size_t longest_refusal = std::size_t{1} << 20U;
  Result<net::HttpResponse> head = exchange->head();
  if (!head) throw hadoop::with_trust_mend(head.error());
  if (head->status / 100 == 2 && !head->is_page()) {
    return {.head = *std::move(head), .body = std::move(exchange)};
  }
  const auto read = attempt([&] { net::read_body(*exchange, head->body, longest_refusal); });
  // A server that refuses an upload hangs up on it, and what it said still counts. Only Hadoop's
  // own refusal must be whole: for any other, of any length, the status says it all.
  const std::string& said = head->body;
  const bool is_cut = said.empty() || (said.starts_with('{') && !Json::parse(said));
  if (!read && !failed_with(read, ErrorCode::limit) && is_cut) unwrap(read);
  return {.head = *std::move(head)};
}

Server::Server(net::Origin address, const Settings& settings, net::HttpClient& http)
    : origin(std::move(address)),
      settings_(settings),
      http_(http),
      login_(settings.identity, origin.address.host, settings.may_fall_back) {
  if (settings.oauth) access_token_.emplace(*settings.oauth, http);
}

std::string Server::url_of(std::string_view path) const {
  return origin.text() + settings_.base_path + net::percent_encode(path, "/");
}

Answer Server::send(net::HttpRequest request, const std::string& token) {
  if (!settings_.authorization.empty()) return send_with(request, settings_.authorization);
  if (access_token_) {
    constexpr int unauthorized = 401;
    const std::string header = access_token_->header();
    Answer answer = send_with(request, header);
    if (answer.head.status != unauthorized) return answer;
    return send_with(request, access_token_->header(header));
  }
  if (!token.empty()) {
    net::add_parameter(request.url, "delegation", token);
    return exchange(request);
  }
  Answer answer;
  const hadoop::HttpLogin::Send send = [&](const net::HttpRequest& each) {
    answer = exchange(each);
    return answer.head;
  };
  login_.require_challenge({.url = url_of("/") + "?op=GETHOMEDIRECTORY"}, send);
  login_.send(request, send);
  return answer;
}

void Server::authorize(net::HttpRequest& request) {
  if (access_token_ || !settings_.authorization.empty()) {
    request.headers.push_back(
        {.name = "Authorization",
         .value = access_token_ ? access_token_->header() : settings_.authorization});
  } else if (settings_.token.empty()) {
    login_.authorize(request);
  }
}

Answer Server::send_with(net::HttpRequest request, std::string authorization) {
  request.headers.push_back({.name = "Authorization", .value = std::move(authorization)});
  return exchange(request);
}

Answer Server::exchange(const net::HttpRequest& request) {
  throw_if_cancelled();
  // Once a change is sent, the caller must learn how it ended.
  std::optional<CleanupScope> settle;
  if (request.once) settle.emplace();
  Result<Answer> answer = attempt([&] { return answer_to(unwrap(http_.start(request))); });
  if (request.once && failed_with(answer, ErrorCode::cancelled)) {
    fail(ErrorCode::outcome_unknown, "cancelled before the server answered");
  }
  return unwrap(std::move(answer));
}

}  // namespace howdah::webhdfs
