// A copy into or around itself could delete its own source, so it is refused.
#pragma once

#include "store/store.h"

namespace howdah {

/// Throws `usage` if the paths show that one is, holds or lies in the other.
void refuse_overlap(const Location& source, const Location& destination);

/// The same for two stores that may be one under two names, such as hdfs: and webhdfs:. It makes a
/// file in the destination's `directory`, and looks for it through the source's store.
void refuse_hidden_overlap(const Location& source, const Location& destination,
                           const Location& directory);

/// Throws `usage` if the two files are one entry of one directory, which it tells in that way.
void refuse_same_file(const Location& source, const Location& target);

}  // namespace howdah
