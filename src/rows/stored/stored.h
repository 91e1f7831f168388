#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "rows/row_source.h"
#include "rows/stored/stored_file.h"
#include "rows/table_reader.h"
#include "store/store.h"

namespace howdah::rows {

/// The rows of a table's files, of any mix of formats, in order. Their columns must agree.
class StoredSource : public RowSource {
 public:
  /// Which of the files the lot that `next` gave last is from.
  [[nodiscard]] virtual std::size_t file() const = 0;
};

/// Reads as far as the first row. Later files are opened and decompressed ahead, in parallel.
/// `store` must outlive the result.
std::unique_ptr<StoredSource> open_stored(Store& store, std::vector<StoredFile> files,
                                          ReadOptions options);

}  // namespace howdah::rows
