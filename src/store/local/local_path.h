#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/future.h"

namespace howdah::local {

inline std::string url(std::string_view path) { return std::string("file://").append(path); }

/// `path` for a system call. It refuses a NUL, at which the system would cut the path short and
/// so reach another file.
const char* system_path(const std::string& path);

/// The error of a call that needs `path` to exist: a file in an ancestor's place is `not_found`.
[[nodiscard]] Error lookup_error(int error_number, std::string_view path);

/// See Store::follow_link. The target need not exist.
std::string follow_link(const std::string& path);

/// The descriptor that `path` leads to, as /dev/stdout does, if the process was started with it.
std::optional<int> inherited_descriptor(const std::string& path);

/// Makes a metadata call on this thread, unless the thread is cancelled.
template <class Call>
Future<std::invoke_result_t<Call>> run_now(Call call) {
  return Future<std::invoke_result_t<Call>>(attempt([&] {
    throw_if_cancelled();
    return call();
  }));
}

}  // namespace howdah::local
