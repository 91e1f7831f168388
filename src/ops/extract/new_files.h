#pragma once

#include <string>
#include <vector>

#include "ops/state/given_files.h"
#include "ops/table/select_files.h"
#include "rows/bytes/file_kind.h"

namespace howdah {

struct NewFile {
  table::TableFile file;
  /// How much of it an earlier run has read.
  std::uint64_t given_size = 0;
};

struct NewFiles {
  std::vector<NewFile> files;
  /// Says which last lines wait for a later run, if any do.
  std::string held_back;
};

/// The finished ones among `files` that are new or have grown, which it adds to `given`. Throws
/// `changed` for one that was altered in any other way. `codec` is the one that the user named.
NewFiles take_new_files(Store& store, std::vector<table::TableFile> files, GivenFiles& given,
                        const rows::Codec* codec);

}  // namespace howdah
