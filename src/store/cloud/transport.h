// The Azure and Google SDKs build and parse requests, and send them through this. Their own
// transports can be neither cancelled nor asked whether a failed request had left.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "net/http.h"
#include "store/object/bucket.h"

namespace howdah::cloud {

/// Carries a Failure through an SDK's frames, up to `guarded`.
class Failed : public std::exception {
 public:
  explicit Failed(object::Failure failure) : failure_(std::move(failure)) {}

  [[nodiscard]] const char* what() const noexcept override { return failure_.error.what(); }
  [[nodiscard]] const object::Failure& failure() const { return failure_; }

 private:
  object::Failure failure_;
};

/// What an HTTP status means at any of these services.
object::Failure failure_of(int status, std::string message, std::string remote_type,
                           std::string_view retry_after);

/// The exception being handled, with each of `secrets` blotted out.
object::Failure current_failure(std::span<const std::string> secrets);

/// Runs `work`, and gives what it returns or throws as a value.
template <class Work>
object::Reply<std::invoke_result_t<Work>> guarded(std::span<const std::string> secrets,
                                                  Work&& work) {
  std::optional<object::Failure> failure;
  const auto noting = [&] {
    try {
      return std::forward<Work>(work)();
    } catch (...) {
      failure = current_failure(secrets);
      throw;
    }
  };
  return attempt(noting).transform_error(
      [&](const Error& error) { return failure.value_or(object::Failure{.error = error}); });
}

/// A response whose body is still to be read. Its methods throw Failed.
class Response {
 public:
  Response(std::unique_ptr<net::HttpExchange> exchange, net::HttpResponse head, object::Fault fault)
      : exchange_(std::move(exchange)), head_(std::move(head)), fault_(fault) {}

  [[nodiscard]] const net::HttpResponse& head() const { return head_; }
  [[nodiscard]] bool at_end() const { return !exchange_; }
  /// A body that is longer than this is refused. At first that is 16 MiB, or no limit for a range
  /// of an object, whose length the caller knows.
  void limit_to(std::uint64_t bytes) { limit_ = bytes; }

  /// The next bytes of the body, valid until the next call; none at its end.
  std::string_view next();
  /// Passes over the rest, which frees the connection.
  void finish();
  /// Fills `buffer`, unless the body ends first.
  std::size_t read(std::span<char> buffer);
  /// The start of the body, for an error.
  std::string read_some();

 private:
  std::unique_ptr<net::HttpExchange> exchange_;
  net::HttpResponse head_;
  /// What it means to lose the rest.
  object::Fault fault_;
  std::string_view unread_;
  std::uint64_t received_ = 0;
  std::uint64_t limit_ = std::uint64_t{16} << 20U;
};

struct Body {
  std::uint64_t length = 0;
  /// Gives the next bytes; none at the end.
  std::function<std::string_view()> next;
};

/// Thread-safe. It must outlive its responses. Its methods throw Failed.
class Transport {
 public:
  explicit Transport(std::shared_ptr<net::HttpClient> client) : client_(std::move(client)) {}

  /// Any status is a response.
  Response send(net::HttpRequest request, const Body& body);
  /// To a server that issues tokens. A refusal throws, and no failure leaves a change in doubt.
  Response send_for_token(net::HttpRequest request, const Body& body);

 private:
  Response exchange(const net::HttpRequest& request, const Body& body, object::Fault if_lost);

  std::shared_ptr<net::HttpClient> client_;
};

}  // namespace howdah::cloud
