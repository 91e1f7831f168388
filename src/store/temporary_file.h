#pragma once

#include <string>

#include "base/descriptor.h"

namespace howdah {

/// A private file without a name in TMPDIR. Sets `name` to what errors should call it. Throws `io`.
Descriptor open_temporary_file(std::string& name);

}  // namespace howdah
