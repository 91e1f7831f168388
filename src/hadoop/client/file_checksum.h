#pragma once

#include <optional>
#include <string>

#include "hadoop/client/session.h"

namespace howdah::hadoop {

/// Hadoop's FileChecksum.
struct WholeChecksum {
  std::string algorithm;
  std::string bytes;
  bool is_encrypted = false;
};

/// Asks a DataNode for the checksum of each block, and combines them as Hadoop's client does.
/// Nothing if the blocks have no CRCs or different ones, or the DataNodes are too old to be
/// `composite`.
std::optional<WholeChecksum> checksum_file(Session& session, const std::string& path,
                                           bool composite);

}  // namespace howdah::hadoop
