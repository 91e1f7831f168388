#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hadoop/client/session.h"

namespace howdah::hadoop {

/// The verified bytes of finished, replicated blocks, asked for many at a time on a few
/// connections. It is a short cut, with one try at one replica: a block that is null, fails or is
/// not worth a connection of its own gives none, and is left to FileReader. Throws only if
/// cancelled.
std::vector<std::optional<std::string>> fetch_small_blocks(
    Session& session, std::span<const LocatedBlock* const> blocks);

}  // namespace howdah::hadoop
