#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "rows/parquet/read/open_file.h"
#include "rows/parquet/read/slice.h"
#include "rows/parquet/read/value_text.h"

namespace howdah::rows::parquet {

/// One leaf of the schema, through all row groups of a range. Each must have the rows that the
/// footer gives it, so that columns never slip against each other.
class LeafReader final : public SliceReader {
 public:
  struct Place {
    /// Among the leaves.
    std::size_t column = 0;
    /// The definition level of a value that is not null.
    std::int16_t defined = 0;
    /// Whether slices have their levels.
    bool is_nested = false;
  };

  /// `file` and `field` must outlive this.
  LeafReader(OpenFile& file, const Field& field, Place place)
      : file_(file),
        text_(file.footer(), field),
        place_(place),
        page_place_(file.shelf()),
        dictionary_place_(file.shelf()) {}

  [[nodiscard]] const ColumnType& type() const { return text_.type(); }
  Slice read(std::size_t weight) override;

 private:
  /// Nothing at the end of the last chunk.
  std::optional<Run> next_run(std::size_t weight);
  [[nodiscard]] std::size_t likely_page_size() const;
  void take_dictionary(const Run& run);
  void end_chunk();
  void append(const Run& run, Slice& slice);
  void copy_entries(std::span<Cell> cells, std::size_t bytes, Buffer& text) const;

  OpenFile& file_;
  ValueText text_;
  Place place_;
  Shelf::Place page_place_;
  Shelf::Place dictionary_place_;

  /// Which of the file's `groups()` is being read, and the rows that it has given.
  std::size_t group_ = 0;
  std::uint64_t rows_ = 0;
  std::unique_ptr<ChunkBytes> bytes_;
  std::unique_ptr<ChunkDecoder> decoder_;
  /// The text of its entries, and then their cells. Null while they are on the shelf.
  std::shared_ptr<Buffer> dictionary_;
  const char* entry_text_ = nullptr;
  std::span<const Cell> entries_;
  std::size_t longest_entry_ = 0;
  /// A run that did not suit the last slice.
  std::optional<Run> held_;
  /// The cells of the last slice, which is a guess at those of the next.
  std::size_t last_size_ = 0;
};

}  // namespace howdah::rows::parquet
