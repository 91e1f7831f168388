// The NameNode's descriptions of files, the `Status` of namenode.proto, as entries. A walk spends
// its time here, so they are read straight off the wire, with no message built in between.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "hadoop/namenode/namenode.h"

namespace howdah::hadoop {

/// Of a `StatusReply`; none if it has no status.
std::optional<Entry> entry_in(std::string_view reply);

/// Of a `ListReply`; none if it has no listing.
std::optional<Listing> listing_in(std::string_view reply);

/// One of the listings of a `ListSeveralReply`, which must say that it is number `index`. It is
/// packed if it holds no directory.
Result<Listing> batched_listing(std::string_view message, std::uint64_t index);

}  // namespace howdah::hadoop
