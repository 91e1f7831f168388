// What the reader of a stored format is given.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "rows/bytes/source.h"
#include "store/reader.h"

namespace howdah::rows {

/// A range of an open file. Its rows are those of the units (row groups, stretches between sync
/// marks, compressed blocks) that start in it, so ranges that cover a file give each row once.
/// Whatever else is needed, such as a header or the end of the last unit, is read from outside it.
struct FileRange {
  std::shared_ptr<Reader> file;
  /// For errors, and for its extension.
  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  /// The kernel reads ahead of a local file, so nothing else has to.
  bool is_local = false;

  [[nodiscard]] std::uint64_t end() const { return offset + length; }
};

/// The file's bytes from `offset` to its very end. As far as the range goes, they are read ahead in
/// parallel: by as much as has been taken, and by 32 MiB at most.
std::unique_ptr<Source> stream_from(const FileRange& range, std::uint64_t offset);

/// A file's content from the first unit that starts in a range, to the end of the file.
class RangeContent : public Source {
 public:
  /// How much of it comes from units that start in the range. It is known, at the latest, when a
  /// byte past that has been read or the end has been met.
  [[nodiscard]] virtual std::optional<std::uint64_t> own_size() const = 0;
};

}  // namespace howdah::rows
