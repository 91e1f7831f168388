// Where rows go: files of some format, or a database.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "rows/row.h"
#include "store/reader.h"

namespace howdah::rows {

/// The rows of one lot on their way into a target's form. The work of encoding belongs here, since
/// each thread has a pack of its own.
class Pack {
 public:
  virtual ~Pack() = default;

  /// Throws BadRow for a row that the target cannot hold; the pack must then be cleared.
  virtual void add(const Batch& batch) = 0;
  /// After the last `add`: compresses, for one.
  virtual void seal() {}
  /// About the bytes that it adds to the target, once sealed.
  [[nodiscard]] virtual std::size_t size() const = 0;
  /// Makes it ready for another lot.
  virtual void clear() = 0;
};

/// Makes the packs of one target. Thread-safe.
class Packer {
 public:
  virtual ~Packer() = default;

  [[nodiscard]] virtual std::unique_ptr<Pack> make_pack() const = 0;
  /// The most that a row takes in a pack beyond what its values' bytes do.
  [[nodiscard]] virtual std::size_t row_overhead() const = 0;
};

/// One file or table being filled. One thread at a time, but not always the same.
class PackWriter {
 public:
  virtual ~PackWriter() = default;

  /// Takes a sealed pack of its own packer's. It may leave the pack empty.
  virtual void write(Pack& pack) = 0;
  /// Writes what is held back, and what ends a file.
  virtual void finish() = 0;
  /// About what `finish` would still write. Until then it is held in memory.
  [[nodiscard]] virtual std::size_t pending_bytes() const { return 0; }
};

/// A kind of file for rows of given columns. Any pack can go into any of its files.
class FileFormat : public Packer {
 public:
  /// With its dot, as in ".csv.gz".
  [[nodiscard]] virtual std::string extension() const = 0;
  /// Starts a file whose bytes go to `out`. It is whole after `finish`, also with no rows.
  [[nodiscard]] virtual std::unique_ptr<PackWriter> start_file(ByteSink out) const = 0;
};

}  // namespace howdah::rows
