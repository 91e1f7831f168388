#include "store/webhdfs/refusal.h"

#include <algorithm>
#include <array>

#include "hadoop/auth/http_login.h"
#include "hadoop/rpc/remote_error.h"
#include "net/url.h"
#include "store/webhdfs/json.h"

namespace howdah::webhdfs {
namespace {

constexpr int unauthorized = 401;
constexpr int too_many_requests = 429;
constexpr int first_server_error = 500;

/// An exception that reaches a web client inside another, or under another name.
struct Disguise {
  std::string_view outer;
  std::string_view words;
  std::string_view exception;
};

// The first that fits counts. HttpFS keeps only the first line of what the NameNode threw.
constexpr auto disguises = std::to_array<Disguise>({
    {"SecurityException", "StandbyException", "org.apache.hadoop.ipc.StandbyException"},
    {"SecurityException", "RetriableException", "org.apache.hadoop.ipc.RetriableException"},
    {"SecurityException", "InvalidToken", "SecretManager$InvalidToken"},
    {"SecurityException", "not allowed to impersonate", "AuthorizationException"},
    {"SecurityException", "", "AccessControlException"},
    {"InvalidToken", "", "SecretManager$InvalidToken"},
    {"AuthenticationException", "", "SecretManager$InvalidToken"},
    {"RemoteException", "because lease recovery is in progress", "RecoveryInProgressException"},
    {"RemoteException", "because another recovery is in progress", "RecoveryInProgressException"},
    {"RemoteException", "because this file lease is currently", "AlreadyBeingCreatedException"},
    {"RemoteException", "is already the current lease holder", "AlreadyBeingCreatedException"},
    {"RemoteException", " is non empty': Directory is not", "PathIsNotEmptyDirectoryException"},
    {"RemoteException", "maximum path component name limit",
     "FSLimitException$PathComponentTooLongException"},
    {"RemoteException", "Name node is in safe mode", "SafeModeException"},
    {"RemoteException", "Append on EC file", "UnsupportedOperationException"},
    {"RemoteException", "append to files with striped block", "UnsupportedOperationException"},
    {"RemoteException", "Parent path is not a directory", "ParentNotDirectoryException"},
    {"RemoteException", "(is not a directory)", "ParentNotDirectoryException"},
    {"RemoteException", "File does not exist: ", "FileNotFoundException"},
    {"RemoteException", "", "IOException"},
    {"IOException", "and symlink resolution is disabled", "UnresolvedPathException"},
    {"ConcurrentWriteException", "", "AlreadyBeingCreatedException"},
    {"ThrottledException", "", "RetriableException"},
});

/// What a server throws when its own call to the NameNode got no answer.
constexpr auto lost_calls = std::to_array<std::string_view>(
    {"java.io.EOFException", "java.net.SocketException", "java.net.SocketTimeoutException"});

Error without_exception(const net::HttpResponse& response, bool change) {
  const int status = response.status;
  if (hadoop::wants_login(response)) {
    return make_error(
        status == unauthorized ? ErrorCode::authentication : ErrorCode::permission_denied,
        "the server refused the login or the request (HTTP status {}){}", status,
        response.header("www-authenticate", "Basic")
            ? "; it takes --user and the setting howdah.webhdfs.password"
            : "; its log has the cause");
  }
  if (status == too_many_requests) {
    return {ErrorCode::unavailable, "the server has too many requests", "RetriableException"};
  }
  if (status >= first_server_error) {
    return make_error(change ? ErrorCode::outcome_unknown : ErrorCode::connection,
                      "the server failed with HTTP status {}", status);
  }
  if (status / 100 == 2) {
    return make_error(change ? ErrorCode::outcome_unknown : ErrorCode::protocol,
                      "a web page came instead of WebHDFS's reply; check the port, and for a "
                      "gateway the login and howdah.webhdfs.prefix");
  }
  // Never `not_found`: a wrong prefix must not pass for a missing file.
  const auto elsewhere = net::origin_of(response.header("location").value_or(""));
  return make_error(ErrorCode::protocol,
                    "HTTP status {}{}; check the scheme, the port, and howdah.webhdfs.prefix for a "
                    "gateway",
                    status, elsewhere ? ", which points to " + elsewhere->text() : "");
}

}  // namespace

Error refusal(const net::HttpResponse& response, bool change) {
  const Json thrown = Json::parse(response.body)["RemoteException"];
  const std::string name = thrown["exception"].text_or_empty();
  if (name.empty()) return without_exception(response, change);
  const std::string text = thrown["message"].text_or_empty();
  std::string type = thrown["javaClassName"] ? thrown["javaClassName"].text() : name;
  if (std::ranges::contains(lost_calls, type)) {
    return {change ? ErrorCode::outcome_unknown : ErrorCode::connection, text, type};
  }
  const auto* const disguise = std::ranges::find_if(disguises, [&](const Disguise& each) {
    return each.outer == name && text.contains(each.words);
  });
  if (disguise != disguises.end()) type = disguise->exception;
  Error error = hadoop::remote_error(type, text);
  if (response.status != unauthorized || error.code() != ErrorCode::io) return error;
  return {ErrorCode::authentication, error.message(), type};
}

bool is_unknown_to_server(const Error& error) {
  return hadoop::is_remote(error, "IllegalArgumentException") ||
         hadoop::is_remote(error, "ParamException$QueryParamException") ||
         hadoop::is_remote(error, "UnsupportedOperationException") ||
         error.message().starts_with("Invalid HTTP GET operation");
}

}  // namespace howdah::webhdfs
