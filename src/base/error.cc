#include "base/error.h"

#include <cerrno>
#include <new>
#include <system_error>

namespace howdah {
namespace {

struct Names {
  std::string_view code;
  std::string_view category;
};

Names names_of(ErrorCode code) {
  using enum ErrorCode;
  // clang-format off
  switch (code) {
    case usage:             return {"usage", "usage"};
    case configuration:     return {"configuration", "usage"};
    case invalid_path:      return {"invalid-path", "path"};
    case not_found:         return {"not-found", "path"};
    case already_exists:    return {"already-exists", "path"};
    case not_a_directory:   return {"not-a-directory", "path"};
    case is_a_directory:    return {"is-a-directory", "path"};
    case not_empty:         return {"not-empty", "path"};
    case authentication:    return {"authentication", "access"};
    case permission_denied: return {"permission-denied", "access"};
    case no_space:          return {"no-space", "system"};
    case busy:              return {"busy", "access"};
    case changed:           return {"changed", "data"};
    case unavailable:       return {"unavailable", "system"};
    case connection:        return {"connection", "network"};
    case timeout:           return {"timeout", "network"};
    case outcome_unknown:   return {"outcome-unknown", "network"};
    case corrupt:           return {"corrupt", "data"};
    case bad_input:         return {"bad-input", "data"};
    case limit:             return {"limit", "data"};
    case unsupported:       return {"unsupported", "system"};
    case protocol:          return {"protocol", "network"};
    case io:                return {"io", "system"};
    case cancelled:         return {"cancelled", "cancelled"};
  }
  // clang-format on
  std::unreachable();
}

ErrorCode code_of_errno(int error_number) {
  using enum ErrorCode;
  // clang-format off
  switch (error_number) {
    case ENOENT:                            return not_found;
    case EEXIST:                            return already_exists;
    case ENOTDIR:                           return not_a_directory;
    case EISDIR:                            return is_a_directory;
    case ENOTEMPTY:                         return not_empty;
    case EACCES: case EPERM: case EROFS:    return permission_denied;
    case ENOSPC: case EDQUOT:               return no_space;
    case ENAMETOOLONG: case ELOOP:          return invalid_path;
    default:                                return io;
  }
  // clang-format on
}

}  // namespace

std::string_view code_name(ErrorCode code) { return names_of(code).code; }

std::string_view category_name(ErrorCode code) { return names_of(code).category; }

Error::Error(ErrorCode code, std::string message, std::string remote_type, std::string trace)
    : code_(code),
      message_(std::move(message)),
      remote_type_(std::move(remote_type)),
      trace_(std::move(trace)) {}

Error Error::about(std::string_view subject) const {
  return {code_, fmt::format("{}: {}", subject, message_), remote_type_, trace_};
}

Error system_error(int error_number, std::string_view subject) {
  return make_error(code_of_errno(error_number), "{}: {}", subject,
                    std::generic_category().message(error_number));
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::limit, "out of memory"};
  } catch (const std::exception& error) {
    return {ErrorCode::io, error.what()};
  } catch (...) {
    return {ErrorCode::io, "unknown exception"};
  }
}

}  // namespace howdah
