#include "store/s3/replies.h"

#include <algorithm>
#include <charconv>
#include <chrono>

#include "base/time.h"

namespace howdah::s3 {
namespace {

using object::Failure;
using object::Fault;

/// Twice a page of a thousand keys of the greatest length, with each byte escaped.
constexpr std::size_t longest_document = std::size_t{8} << 20U;

Failure failure_in(int status, const pugi::xml_document& document) {
  const pugi::xml_node error = document.child("Error");
  return failure_of(status, error.child_value("Code"), error.child_value("Message"));
}

/// Whether the server's clock is further from ours than a signature may be.
bool is_skewed(const net::HttpResponse& head) {
  const std::optional<Timestamp> theirs = time_of(head.header("date").value_or(""));
  return theirs && std::chrono::abs(*theirs - current_time()) > std::chrono::minutes(15);
}

}  // namespace

Failure failure_of(int status, const std::string& name, const std::string& message) {
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::contains(names, name);
  };
  const auto as = [&](ErrorCode code, Fault fault = Fault::final, std::string_view mend = {}) {
    const std::string cause =
        name.empty() ? fmt::format("the server answered with status {}", status) : message;
    return Failure{.error = {code, fmt::format("{}{}", cause.empty() ? name : cause, mend), name},
                   .fault = fault};
  };
  if (status == 412 || is({"PreconditionFailed", "FileAlreadyExists"})) {
    return as(ErrorCode::changed);
  }
  if (status == 408 || status == 429 || status == 503 ||
      is({"SlowDown", "ServiceUnavailable", "RequestTimeout", "OperationAborted",
          "ConditionalRequestConflict"})) {
    return as(ErrorCode::unavailable, Fault::throttled);
  }
  if (status == 404 || is({"NoSuchKey"})) return as(ErrorCode::not_found);
  if (status == 401 || is({"InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken",
                           "InvalidToken", "TokenRefreshRequired", "RequestTimeTooSkewed"})) {
    return as(ErrorCode::authentication, Fault::final,
              name == "RequestTimeTooSkewed" ? "; check this machine's clock" : "");
  }
  if (is({"InvalidObjectState"})) {
    return as(ErrorCode::unsupported, Fault::final, "; restore it from the archive first");
  }
  if (status == 403 || is({"AccessDenied"})) {
    return as(ErrorCode::permission_denied, Fault::final,
              name.empty() ? "; the credentials are wrong, or do not allow this" : "");
  }
  if (status == 507 || name.contains("Quota")) return as(ErrorCode::no_space);
  if (status == 501) return as(ErrorCode::unsupported);
  // By 499, MinIO says that it gave up on the connection.
  if (status >= 499 || is({"InternalError"})) {
    return as(ErrorCode::unavailable, Fault::maybe_applied);
  }
  if (is({"IncompleteBody"})) return as(ErrorCode::connection, Fault::unreached);
  if (is({"BadDigest", "XAmzContentChecksumMismatch", "XAmzContentSHA256Mismatch"})) {
    return as(ErrorCode::corrupt, Fault::unreached);
  }
  if (is({"InvalidBucketName", "KeyTooLongError"}) || name.ends_with("InvalidObjectName")) {
    return as(ErrorCode::invalid_path);
  }
  if (status / 100 == 3 ||
      is({"AuthorizationHeaderMalformed", "IllegalLocationConstraintException"})) {
    return as(ErrorCode::configuration, Fault::final, "; check the endpoint and the region");
  }
  return as(ErrorCode::io, Fault::final,
            status == 400 && name.empty()
                ? "; a session token may have expired, or the object may need a key (SSE-C)"
                : "");
}

// Retry-After is passed over, as by Amazon's SDKs. MinIO asks for a minute with every 503, also
// when it has only tired of waiting for a request.
Refusal refusal_of(cloud::Response& response) {
  const net::HttpResponse& head = response.head();
  const std::string body = response.read_some();
  pugi::xml_document document;
  document.load_buffer(body.data(), body.size());
  const std::string_view region =
      head.header("x-amz-bucket-region").value_or(document.child("Error").child_value("Region"));
  const bool is_name =
      region.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
  Refusal refusal{.failure = failure_in(head.status, document),
                  .region = std::string(is_name ? region : "")};
  if (!refusal.failure.error.remote_type().empty()) return refusal;
  if (head.status == 403 && is_skewed(head)) {  // The refusal of a HEAD has no body to say so.
    refusal.failure = failure_of(head.status, "RequestTimeTooSkewed", "");
  } else if (head.status == 400 && !head.header("x-amz-request-id")) {
    // It is from the web server before S3, which says this of a request that stalled in its head.
    refusal.failure = {
        .error = {ErrorCode::io, "the server could not read the request (400); check the endpoint"},
        .fault = Fault::unreached};
  }
  return refusal;
}

void fail_reply(std::string_view expected) {
  throw cloud::Failed({.error = make_error(ErrorCode::protocol,
                                           "the answer is no {}; check the endpoint", expected),
                       .fault = Fault::maybe_applied});
}

void fail_before_write(Failure failure) {
  if (failure.fault == Fault::maybe_applied) failure.fault = Fault::unreached;
  throw cloud::Failed(std::move(failure));
}

pugi::xml_document read_document(cloud::Response response, std::string_view root) {
  response.limit_to(longest_document);
  std::string body;
  for (std::string_view bytes; !(bytes = response.next()).empty();) body += bytes;
  pugi::xml_document document;
  // A key may be nothing but blanks.
  constexpr unsigned rules = pugi::parse_default | pugi::parse_ws_pcdata_single;
  if (!document.load_buffer(body.data(), body.size(), rules, pugi::encoding_utf8)) fail_reply(root);
  const std::string_view found = document.document_element().name();
  if (found == root) return document;
  if (found != "Error") fail_reply(root);
  // A server that is slow to finish sends its status first, and then blanks.
  Failure failure = failure_in(response.head().status, document);
  if (failure.error.code() == ErrorCode::io) failure.fault = Fault::maybe_applied;
  throw cloud::Failed(std::move(failure));
}

std::uint64_t size_of(std::string_view digits) {
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size);
  if (error != std::errc() || end != digits.end()) fail_reply("object with a size");
  return size;
}

std::optional<Timestamp> time_of(std::string_view text) {
  using namespace std::chrono;
  // "2027-01-02T07:11:00.000Z" and "Sat, 02 Jan 2027 07:11:00 GMT"
  constexpr std::string_view month_names = "JanFebMarAprMayJunJulAugSepOctNovDec";
  const bool is_header = text.ends_with(" GMT") && text.size() == 29;
  if (text.size() < 19) return std::nullopt;
  const auto number = [&](std::size_t in_listing, std::size_t in_header) {
    unsigned value = 0;
    std::from_chars(text.begin() + (is_header ? in_header : in_listing), text.end(), value);
    return value;
  };
  const auto named_month = static_cast<unsigned>((month_names.find(text.substr(8, 3)) + 3) / 3);
  const year_month_day date(year(static_cast<int>(number(0, 12))),
                            month(is_header ? named_month : number(5, 0)), day(number(8, 5)));
  if (!date.ok()) return std::nullopt;
  return sys_days(date) + hours(number(11, 17)) + minutes(number(14, 20)) + seconds(number(17, 23));
}

std::string version_if_any(std::string_view etag) {
  std::string version(etag);
  std::erase(version, '"');
  return version;
}

std::string version_of(std::string_view etag) {
  std::string version = version_if_any(etag);
  if (version.empty()) fail_reply("object with an ETag");
  return version;
}

std::string etag_of(std::string_view version) { return fmt::format("\"{}\"", version); }

}  // namespace howdah::s3
