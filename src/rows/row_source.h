// Where rows come from: text, a SequenceFile, Parquet or a database.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rows/row.h"

namespace howdah::rows {

/// Where a row is, and how its source has it.
struct RowPlace {
  std::string file;
  /// The line, or else the row's number, from 1.
  std::optional<std::uint64_t> position;
  /// Nothing where the source is not text.
  std::optional<std::string> text;
};

using BadRowSink = std::function<void(const BadRow&)>;

/// Whole rows, still in the form that their source has them, and usually under a megabyte. The work
/// of decoding belongs here, since lots are decoded in parallel. It may not outlive its source.
class Lot {
 public:
  virtual ~Lot() = default;

  /// Gives `sink` the rows, looking no further than the first `limit`, and returns their number.
  /// It may be called again. Throws BadRow, and passes on those of `sink`.
  virtual std::uint64_t decode(std::uint64_t limit, const BatchSink& sink) = 0;
  /// `bad`, which `decode` threw, about "FILE, line N" or "FILE, row N".
  [[nodiscard]] virtual Error locate(const BadRow& bad) const = 0;

  /// Like `decode`, but tells `reject` of each row that it cannot decode, in its turn, and goes on.
  /// Throws BadRow where it cannot tell the next row's start. `sink` throws no BadRow.
  virtual void sift(const BatchSink& sink, const BadRowSink& /*reject*/) { decode(all_rows, sink); }
  /// Of a row that `sift` has just given or rejected. Nothing if `locate` tells all that is known.
  [[nodiscard]] virtual std::optional<RowPlace> place_of(std::size_t /*offset*/) { return {}; }

  struct Extent {
    /// How much of the source came before it, in the source's own measure.
    std::uint64_t position = 0;
    /// About the size of its values.
    std::size_t bytes = 0;
    /// No less than the number of its rows.
    std::size_t rows = 0;
  };
  [[nodiscard]] virtual Extent extent() const = 0;
};

/// The rows of one table, in order. One thread at a time, but not always the same.
class RowSource {
 public:
  virtual ~RowSource() = default;

  /// No columns if there was nothing to tell them by.
  [[nodiscard]] virtual const Columns& columns() const = 0;
  /// Whether it holds nothing but line ends, which count as rows only in one column.
  [[nodiscard]] virtual bool is_blank() const { return false; }
  /// Before the first `next`: tells it the target's type for each column. Text in a dialect that
  /// writes types in its own way then comes in the forms of column_type.h.
  virtual void read_as(const std::vector<ColumnType>& /*types*/) {}
  /// Null at the end. `used` is null, or an earlier lot whose memory may serve again.
  virtual std::unique_ptr<Lot> next(std::unique_ptr<Lot> used) = 0;
};

}  // namespace howdah::rows
