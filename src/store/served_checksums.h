#pragma once

#include <string>

#include "store/checksums.h"

namespace howdah {

/// What a Store also is if its servers checksum files, but in a mode of their own choosing. That is
/// good for showing and not for comparing, so such a store has no `Checksums`.
class ServedChecksums {
 public:
  virtual ~ServedChecksums() = default;

  /// Blocks.
  virtual FileChecksum served_checksum(const std::string& path) = 0;
};

}  // namespace howdah
