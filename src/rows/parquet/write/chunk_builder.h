#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "rows/parquet/write/column_page.h"
#include "store/reader.h"

namespace howdah::rows::parquet {

/// One column of the row group being filled. Its pages share a dictionary until one has too many
/// distinct values or the dictionary is full; readers expect the rest to be plain.
class ChunkBuilder {
 public:
  /// `field` must outlive this.
  explicit ChunkBuilder(const Field& field) : field_(&field), dictionary_(width_of(field)) {}

  /// Takes a sealed page, which must then be cleared.
  void add(ColumnPage& page, PageMaker& maker);
  /// Gives `out` the chunk, which goes at `offset` in the file, and starts the next.
  ColumnChunk flush(std::uint64_t offset, PageMaker& maker, const ByteSink& out);

  /// About the bytes that `flush` would give.
  [[nodiscard]] std::size_t size() const { return pages_.size() + dictionary_.plain().size(); }
  /// That, and what the dictionary's table takes.
  [[nodiscard]] std::size_t memory() const { return size() + (dictionary_.entries() * 128); }

 private:
  const Field* field_;
  ColumnChunk chunk_;
  Statistics statistics_;
  Dictionary dictionary_;
  std::vector<std::uint32_t> numbers_;
  Buffer pages_;
  /// The most that `pages_` has held.
  std::size_t peak_ = 0;
};

}  // namespace howdah::rows::parquet
