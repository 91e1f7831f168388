#pragma once

#include <cstdint>
#include <string>

#include "hadoop/client/file_reader.h"
#include "hadoop/erasure/policy.h"

namespace howdah::hadoop {

/// Gives `sink` each byte of a range of one block group once, verified. All the nodes involved send
/// at the same time. Cells that cannot be read are computed from the rest of their stripe, and only
/// then is a stripe held in memory.
void read_group(Session& session, const std::string& path, const ErasurePolicy& policy,
                LocatedBlock group, std::uint64_t offset, std::uint64_t length,
                const FileReader::Sink& sink);

}  // namespace howdah::hadoop
