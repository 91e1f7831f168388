#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "base/random.h"
#include "store/staged_writer.h"

namespace howdah::object {

/// Names the hidden objects that one write needs beside its key. They are named as a staged file's
/// parts are, so none is taken for data, and the next `copy` to the key removes what a crash left.
class Aside {
 public:
  explicit Aside(std::string_view key) {
    // A table's lock may hold nothing but records: see docs/commit-format.md.
    key = key.substr(0, key.find(".howdah-commit/"));
    const std::size_t name = key.rfind('/') + 1;
    stem_ =
        fmt::format("{}{}{}", key.substr(0, name), staging_prefix(key.substr(name)), random_name());
  }

  [[nodiscard]] std::string key(std::string_view purpose) const {
    return fmt::format("{}.{}{}", stem_, purpose, staging_suffix);
  }

 private:
  std::string stem_;
};

}  // namespace howdah::object
