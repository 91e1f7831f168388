// The slow way through a lot, taken only once it is known to hold a bad row.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "rows/row_source.h"
#include "rows/row_target.h"

namespace howdah::rows {

/// A row that could not be read, or that the target could not hold.
struct Reject {
  std::string file;
  std::optional<std::uint64_t> position;
  /// Where the source is not text, the values as a JSON array.
  std::optional<std::string> text;
  std::string cause;
};

using RejectSink = std::function<void(Reject)>;

/// Puts the first `limit` good rows of `lot` into the empty `pack`, which is `packer`'s, and
/// returns their number. `reject` gets the bad rows that come before the limit, in order. Throws
/// BadRow if the lot cannot go on after one.
std::uint64_t sift(Lot& lot, const Packer& packer, Pack& pack, std::uint64_t limit,
                   const RejectSink& reject);

}  // namespace howdah::rows
