#pragma once

#include <string>

#include "base/own_file.h"

namespace howdah {

/// The path that `Connections::resolve` takes for one of the user's own files, such as `--output`.
inline std::string as_local_path(const std::string& name) {
  return (name.starts_with('/') ? "file://" : "./") + own_file(name);
}

}  // namespace howdah
