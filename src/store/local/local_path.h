#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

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

}  // namespace howdah::local
