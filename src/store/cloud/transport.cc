#include "store/cloud/transport.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "base/message.h"
#include "base/text.h"

namespace howdah::cloud {
namespace {

using object::Failure;
using object::Fault;

template <class T>
T or_throw(Result<T> result, Fault if_lost) {
  if (result) return *std::move(result);
  const Error& error = result.error();
  if (error.code() == ErrorCode::outcome_unknown) {
    throw Failed(
        {.error = {ErrorCode::connection, error.message()}, .fault = Fault::maybe_applied});
  }
  throw Failed({.error = error, .fault = error.lost_connection() ? if_lost : Fault::final});
}

ErrorCode code_of(int status) {
  switch (status) {
    case 401:
      return ErrorCode::authentication;
    case 403:
      return ErrorCode::permission_denied;
    case 404:
      return ErrorCode::not_found;
    case 304:
    case 412:
      return ErrorCode::changed;
    case 413:
      return ErrorCode::limit;
    default:
      return status == 408 || status == 429 || status >= 500 ? ErrorCode::unavailable
                                                             : ErrorCode::io;
  }
}

Fault fault_of(int status) {
  if (status == 408 || status == 429 || status == 503) return Fault::throttled;
  return status >= 500 && status != 501 ? Fault::maybe_applied : Fault::final;
}

const net::HttpHeader* range_header(const net::HttpRequest& request) {
  const auto found = std::ranges::find_if(request.headers, [](const net::HttpHeader& header) {
    return to_lower(header.name).ends_with("range");
  });
  return request.method == "GET" && found != request.headers.end() ? &*found : nullptr;
}

/// The first line of an OAuth error's description. The rest of a reply may hold a token.
std::string oauth_cause(const std::string& body) {
  Message reply;
  if (!attempt([&] { reply.parse(body); })) return {};
  const std::string_view cause =
      reply.header("error_description").value_or(reply.header("error").value_or(""));
  return cause.empty() ? "" : fmt::format(": {}", cause.substr(0, cause.find_first_of("\r\n")));
}

/// An object may be a web page too, but it comes with its version.
bool is_proxys_page(const net::HttpResponse& head) {
  return head.status / 100 == 2 && head.is_page() && !head.header("etag") &&
         !head.header("x-goog-generation");
}

/// What a Retry-After header asks for, if that is a number of seconds.
Duration pause_asked(std::string_view retry_after) {
  unsigned seconds = 0;
  std::from_chars(retry_after.begin(), retry_after.end(), seconds);
  return std::chrono::seconds(seconds);
}

}  // namespace

Failure failure_of(int status, std::string message, std::string remote_type,
                   std::string_view retry_after) {
  return {.error = {code_of(status), std::move(message), std::move(remote_type)},
          .fault = fault_of(status),
          .retry_after = pause_asked(retry_after)};
}

Failure current_failure(std::span<const std::string> secrets) {
  Failure failure = [] {
    try {
      throw;
    } catch (const Failed& failed) {
      return failed.failure();
    } catch (...) {
      return Failure{.error = current_error()};
    }
  }();
  std::string message = failure.error.message();
  constexpr std::string_view blot = "***";
  for (const std::string& secret : secrets) {
    for (auto at = message.find(secret); !secret.empty() && at != std::string::npos;
         at = message.find(secret, at + blot.size())) {
      message.replace(at, secret.size(), blot);
    }
  }
  failure.error = {failure.error.code(), std::move(message), failure.error.remote_type()};
  return failure;
}

std::string_view Response::next() {
  if (!unread_.empty() || !exchange_) return std::exchange(unread_, {});
  const std::string_view bytes = or_throw(exchange_->read(), fault_);
  if (bytes.empty()) exchange_.reset();
  received_ += bytes.size();
  if (received_ <= limit_) return bytes;
  throw Failed({.error = make_error(ErrorCode::limit,
                                    "the reply is longer than {}; check the endpoint, or for a "
                                    "listing lower howdah.object.page.size",
                                    human_size(limit_)),
                .fault = fault_});
}

void Response::finish() {
  while (!next().empty()) {
  }
}

std::size_t Response::read(std::span<char> buffer) {
  std::size_t filled = 0;
  // It looks ahead even when the buffer is full: only a body read to its end frees the connection.
  while (exchange_ && (filled < buffer.size() || unread_.empty())) {
    unread_ = next();
    const std::size_t copied = unread_.copy(buffer.data() + filled, buffer.size() - filled);
    unread_.remove_prefix(copied);
    filled += copied;
  }
  return filled;
}

std::string Response::read_some() {
  std::string text(std::size_t{64} << 10U, '\0');
  text.resize(read(text));
  return text;
}

Response Transport::send(net::HttpRequest request, const Body& body) {
  request.once = request.method != "GET" && request.method != "HEAD";
  return exchange(request, body, Fault::maybe_applied);
}

Response Transport::send_for_token(net::HttpRequest request, const Body& body) {
  request.once = false;
  try {
    Response response = exchange(request, body, Fault::unreached);
    const int status = response.head().status;
    // Azure Arc answers a first request by naming a file, whose content the second must hold.
    if (status < 300 || response.head().header("www-authenticate", "Basic realm=/")) {
      return response;
    }
    const bool passing = fault_of(status) != Fault::final;
    throw Failed({.error = make_error(passing ? ErrorCode::unavailable : ErrorCode::authentication,
                                      "HTTP {}{}", status, oauth_cause(response.read_some())),
                  .fault = passing ? Fault::throttled : Fault::final});
  } catch (const Failed& failed) {
    Failure failure = failed.failure();
    failure.error = failure.error.about("cannot get an access token");
    throw Failed(std::move(failure));
  }
}

Response Transport::exchange(const net::HttpRequest& request, const Body& body, Fault if_lost) {
  // One that is sent only once fails as `outcome_unknown` from the moment that it may have left.
  const Fault early = request.once ? Fault::unreached : if_lost;
  const bool has_body = request.method.starts_with('P');  // PUT, POST and PATCH
  auto started = or_throw(
      has_body ? client_->start_upload(request, body.length) : client_->start(request), early);
  for (std::uint64_t left = has_body ? body.length : 0; left > 0;) {
    const std::string_view bytes = body.next();
    if (bytes.empty() || !or_throw(started->write(bytes), early)) break;
    left -= bytes.size();
  }
  net::HttpResponse head = or_throw(started->head(), early);
  const net::HttpHeader* const range = head.status / 100 == 2 ? range_header(request) : nullptr;
  // A server that sends everything for a range would have its start taken for the range.
  if (range != nullptr && head.status != 206 && !range->value.starts_with("bytes=0-")) {
    throw Failed({.error = {ErrorCode::protocol, "the server does not serve ranges of it"}});
  }
  // Any other reply must have an ETag or a document, which shows who it is from.
  const bool is_bare = request.method == "HEAD" || request.method == "DELETE" || range != nullptr;
  if (is_bare && is_proxys_page(head)) {
    throw Failed({.error = {ErrorCode::protocol, "the answer is a web page; check the endpoint"},
                  .fault = if_lost});
  }
  Response response(std::move(started), std::move(head), if_lost);
  if (range != nullptr) response.limit_to(std::numeric_limits<std::uint64_t>::max());
  return response;
}

}  // namespace howdah::cloud
