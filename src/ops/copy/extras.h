#pragma once

#include <string>
#include <vector>

#include "ops/copy/copy.h"
#include "ops/copy/filter.h"
#include "ops/copy/target_directory.h"
#include "ops/delete/deleter.h"

namespace howdah {

/// An entry of the destination that the source was not seen to have.
struct Extra {
  std::string relative;
  Present entry;
};

/// Deletes those that the filter takes and that the source still lacks, as `delete` would.
void delete_extras(const std::vector<Extra>& extras, const Location& source,
                   const Location& destination, const CopyFilter& filter,
                   const CopyOptions& options, Deleter& deleter, const OnCopyResult& on_result);

}  // namespace howdah
