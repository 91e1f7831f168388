#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "rows/bytes/codec.h"
#include "rows/table_reader.h"
#include "rows/text/formatter.h"
#include "rows/text/parser.h"

namespace howdah::rows {

struct ConvertOptions {
  /// Compresses each piece into a frame.
  const Codec* codec = nullptr;
  /// If not empty, input that is not UTF-8 is an error, with this as its mend.
  std::string_view utf8_advice;
  /// Stops after this many rows, whatever comes after them.
  std::uint64_t limit = all_rows;
  /// The most chunks to work on at once; 0 follows the cores.
  std::size_t threads = 0;
  /// Told of the rows and bytes of each piece, once it has been given.
  std::function<void(std::uint64_t rows, std::uint64_t bytes)> progress;
};

/// One or more whole rows in their new form.
struct Piece {
  std::string_view bytes;
  /// Where in the input they came from.
  std::uint64_t position = 0;
};

/// Rewrites the rows of `reader` in parallel, and returns their number. `sink` gets the pieces in
/// order and one at a time, but on any thread. Of several errors, the first in the input is thrown.
std::uint64_t convert(TableReader& reader, const Formatter& formatter,
                      const ConvertOptions& options, const std::function<void(const Piece&)>& sink);

}  // namespace howdah::rows
