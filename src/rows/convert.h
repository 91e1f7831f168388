#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "rows/row_source.h"
#include "rows/row_target.h"
#include "rows/sift.h"

namespace howdah::rows {

struct ConvertOptions {
  /// Stops after this many rows, whatever comes after them.
  std::uint64_t limit = all_rows;
  /// The most lots to work on at once; 0 follows the cores.
  std::size_t threads = 0;
  /// Told of the rows and bytes of each pack, once it has been given.
  std::function<void(std::uint64_t rows, std::uint64_t bytes)> progress;
  /// Takes the bad rows, in order and one at a time. Without it, the first one is an error.
  RejectSink reject;
};

/// Takes a sealed pack of one or more rows, and the position of the lot that they came from.
using PackSink = std::function<void(Pack& pack, std::uint64_t position)>;

/// Packs the rows of `source` in parallel, and returns their number. `sink` gets the packs in order
/// and one at a time, but on any thread. Of several errors, the first in the source is thrown.
std::uint64_t convert(RowSource& source, const Packer& packer, const ConvertOptions& options,
                      const PackSink& sink);

}  // namespace howdah::rows
