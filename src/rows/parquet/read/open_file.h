#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "rows/parquet/library.h"
#include "rows/parquet/read/shelf.h"
#include "rows/stored/file_range.h"

namespace howdah::rows::parquet {

/// A file's footer, and the bytes of the row groups that belong to a range. A large chunk is read
/// piece by piece, and small ones together with their neighbours. Thread-safe.
class OpenFile {
 public:
  /// Errors do not name the file.
  explicit OpenFile(const FileRange& range);

  [[nodiscard]] const ParsedFile& parsed() const { return *parsed_; }
  [[nodiscard]] const Footer& footer() const { return parsed_->footer(); }
  /// The numbers of the range's row groups, in order.
  [[nodiscard]] std::span<const std::size_t> groups() const { return groups_; }
  /// Of the chunk of `groups()[index]`. Ask only once for each. This, and `place` for its
  /// pages, must outlive the result.
  std::unique_ptr<ChunkBytes> bytes_of(std::size_t index, std::size_t column, Shelf::Place& place);
  Shelf& shelf() { return shelf_; }

 private:
  /// Chunks are numbered through the range's groups.
  [[nodiscard]] const ColumnChunk& chunk(std::size_t number) const;
  void fetch_from(std::size_t first);

  std::shared_ptr<Reader> file_;
  std::unique_ptr<ParsedFile> parsed_;
  std::vector<std::size_t> groups_;
  std::size_t width_ = 0;
  /// How much of one chunk is read at once.
  std::size_t piece_size_ = 0;

  Shelf shelf_;

  std::mutex mutex_;
  std::vector<bool> is_fetched_;
  std::map<std::size_t, Buffer> waiting_;
  std::size_t waiting_bytes_ = 0;
};

}  // namespace howdah::rows::parquet
