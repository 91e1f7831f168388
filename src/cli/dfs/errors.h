// The errors of Hadoop's shell, in the words that scripts match.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace howdah::cli::dfs {

inline constexpr std::string_view no_such_file = "No such file or directory";
inline constexpr std::string_view file_exists = "File exists";
inline constexpr std::string_view is_a_directory = "Is a directory";
inline constexpr std::string_view is_no_directory = "Is not a directory";
inline constexpr std::string_view input_output = "Input/output error";

/// The two kinds of error that end the run with status 255. Any other is reported, the run goes on,
/// and the status is 1.
inline constexpr std::string_view misuse_type = "java.lang.IllegalArgumentException";
inline constexpr std::string_view lacking_type = "java.lang.UnsupportedOperationException";

[[noreturn]] inline void refuse(std::string message) {
  throw Error(ErrorCode::io, std::move(message));
}

[[noreturn]] inline void refuse(std::string_view path, std::string_view cause) {
  refuse(fmt::format("`{}': {}", path, cause));
}

[[noreturn]] inline void misuse(std::string message) {
  throw Error(ErrorCode::usage, std::move(message), std::string(misuse_type));
}

[[noreturn]] inline void lacking(std::string message) {
  throw Error(ErrorCode::unsupported, std::move(message), std::string(lacking_type));
}

inline bool ends_run(const Error& error) {
  const bool is_ours = error.trace().empty();
  return error.code() == ErrorCode::cancelled ||
         (is_ours && (error.remote_type() == misuse_type || error.remote_type() == lacking_type));
}

/// What Java prints of an error: the first line of the server's own words, if it came from one.
inline std::string words_of(const Error& error) {
  const bool is_servers = !error.trace().empty() && error.code() != ErrorCode::outcome_unknown &&
                          error.code() != ErrorCode::authentication;
  const std::string& text = is_servers ? error.trace() : error.message();
  return text.substr(0, text.find('\n'));
}

}  // namespace howdah::cli::dfs
