#pragma once

#include <vector>

#include "ops/state/given_files.h"
#include "ops/table/select_files.h"

namespace howdah {

struct NewFile {
  table::TableFile file;
  /// How much of it an earlier run has read.
  std::uint64_t given_size = 0;
};

/// The finished ones among `files` that are new or have grown, which it adds to `given`. Throws
/// `changed` for one that was altered in any other way.
std::vector<NewFile> take_new_files(Store& store, std::vector<table::TableFile> files,
                                    GivenFiles& given);

}  // namespace howdah
