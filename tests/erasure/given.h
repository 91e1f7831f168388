#pragma once

#include <string>

#include "base/environment.h"
#include "base/path.h"
#include "store/local/local_store.h"
#include "support/store_helpers.h"

namespace howdah {

/// A file that test_erasure_coding.py has put in the directory HOWDAH_GIVEN.
inline std::string given(std::string_view name) {
  const std::string directory = environment_variable("HOWDAH_GIVEN").value_or("/HOWDAH_GIVEN");
  return read_file(*make_local_store(), join_path(directory, name));
}

}  // namespace howdah
