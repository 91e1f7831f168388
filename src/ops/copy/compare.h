// Whether two files of equal size hold the same bytes.
#pragma once

#include "ops/copy/copier.h"

namespace howdah {

/// Whether the servers of both can checksum a file.
bool share_checksums(const Location& one, const Location& other);

/// By composite CRCs where both have comparable ones, and otherwise by reading both. `on_bytes`
/// hears of what is read from one of them.
bool have_same_content(const Location& one, const Location& other, const OnBytes& on_bytes);

}  // namespace howdah
