#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

namespace howdah {

/// What went wrong. The names that `code_name` gives are stable: scripts match on them.
enum class ErrorCode : std::uint8_t {
  usage,              ///< Options that are wrong or contradict each other.
  configuration,      ///< Cluster settings that are missing or malformed.
  invalid_path,       ///< A path that the store cannot hold.
  not_found,          ///< The path does not exist.
  already_exists,     ///< The path exists and was not to be replaced.
  not_a_directory,    ///< A file stands where a directory is needed.
  is_a_directory,     ///< A directory stands where a file is needed.
  not_empty,          ///< The directory holds entries.
  authentication,     ///< The client, or the server, could not prove who it is.
  permission_denied,  ///< The identity may not do this.
  no_space,           ///< A full disk or quota.
  busy,               ///< Another writer holds the file.
  changed,            ///< The file was replaced or changed while in use.
  unavailable,        ///< The server answers but cannot serve now, as in safe mode.
  connection,         ///< No server could be reached. Nothing was changed by the failed call.
  timeout,            ///< The server went silent. Nothing was changed by the failed call.
  outcome_unknown,    ///< A change was sent, and whether it happened could not be settled.
  corrupt,            ///< Stored data fails its checksum or is cut short.
  bad_input,          ///< A row or message that cannot be read or written as asked.
  limit,              ///< Input past a stated limit.
  unsupported,        ///< Something that howdah recognises and does not handle.
  protocol,           ///< A reply that breaks the protocol.
  io,                 ///< Any other failure of the system or the server.
  cancelled,          ///< The caller asked to stop.
};

/// The code as it is printed, such as "not-found".
std::string_view code_name(ErrorCode code);

/// The code's family: "usage", "path", "access", "network", "data", "system" or "cancelled".
std::string_view category_name(ErrorCode code);

/// The one error type: thrown by blocking calls, and carried as a value in results.
class Error : public std::exception {
 public:
  /// `message` names the path, the cause and, where there is one, the mend.
  Error(ErrorCode code, std::string message, std::string remote_type = {}, std::string trace = {});

  [[nodiscard]] const char* what() const noexcept override { return message_.c_str(); }
  [[nodiscard]] ErrorCode code() const noexcept { return code_; }
  [[nodiscard]] const std::string& message() const noexcept { return message_; }
  /// The server's exception class, or empty.
  [[nodiscard]] const std::string& remote_type() const noexcept { return remote_type_; }
  /// The server's stack trace, or empty.
  [[nodiscard]] const std::string& trace() const noexcept { return trace_; }

  /// Whether the failed call lost its connection, changed nothing, and so may be repeated.
  [[nodiscard]] bool lost_connection() const noexcept {
    return code_ == ErrorCode::connection || code_ == ErrorCode::timeout;
  }

  /// A copy whose message starts with "`subject`: ".
  [[nodiscard]] Error about(std::string_view subject) const;

 private:
  ErrorCode code_;
  std::string message_;
  std::string remote_type_;
  std::string trace_;
};

}  // namespace howdah
