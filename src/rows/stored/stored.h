#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "rows/row_source.h"
#include "rows/stored/stored_file.h"
#include "rows/table_reader.h"
#include "store/store.h"

namespace howdah::rows {

/// The rows of a table's files, of any mix of formats, in order. They must agree in the number of
/// their columns, and in the names where they have any. The types are those of the first.
class StoredSource : public RowSource {
 public:
  /// Which of the files the lot that `next` gave last is from.
  [[nodiscard]] virtual std::size_t file() const = 0;
  /// One for each piece, for `correct_guesses`. It may be asked after an error, too.
  [[nodiscard]] virtual std::vector<Edges> edges() const = 0;
};

/// Reads as far as the first row. Later files are opened and decompressed ahead, in parallel.
/// `store` must outlive the result.
std::unique_ptr<StoredSource> open_stored(Store& store, std::vector<StoredFile> files,
                                          ReadOptions options);

/// The same for only these pieces of them. A piece that follows the one before it in its file goes
/// on where that ended. Any other piece of text may have guessed its first row, and until that has
/// been checked against the piece before it, neither its rows nor its errors count.
std::unique_ptr<StoredSource> open_stored(Store& store, std::vector<StoredFile> files,
                                          const std::vector<Piece>& pieces, ReadOptions options);

}  // namespace howdah::rows
