#include "base/own_file.h"

#include "base/error.h"
#include "base/url_password.h"

namespace howdah {

std::string own_file(std::string name) {
  if (name.starts_with("~/")) {
    fail(ErrorCode::usage, "{}: no shell has expanded the ~; give the whole path", name);
  }
  const std::size_t slash = name.find('/');
  const bool has_scheme = slash != std::string::npos && slash > 1 && name[slash - 1] == ':';
  if (has_scheme || name.starts_with("file:")) {
    fail(ErrorCode::usage,
         "{}: must be a plain local path, not a URL; `howdah copy` takes a file to or from a store",
         hide_url_secrets(name));
  }
  return name;
}

}  // namespace howdah
