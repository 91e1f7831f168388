#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace howdah {

/// A file being written. It commits or aborts: dropping it uncommitted aborts, also on a cancelled
/// thread, but never in a child of `fork`. One thread at a time, except for `write_at` and
/// `write_part`. After any error, drop it. A file that is removed meanwhile gives `changed`, never
/// `not_found`.
class Writer {
 public:
  virtual ~Writer() = default;

  /// Adds bytes at the end. Small writes are buffered.
  virtual void write(std::string_view bytes) = 0;
  /// Returns once new readers can see all that was written (hflush). Where that cannot be, a file
  /// that was not created `appendable` refuses this and `sync` as `unsupported`.
  virtual void flush() = 0;
  /// Returns once all that was written is also on disk (hsync).
  virtual void sync() = 0;
  /// Returns once the file is on disk, closed, and under its name.
  virtual void commit() = 0;

  /// Whether `write_at` works.
  [[nodiscard]] virtual bool can_write_at() const { return false; }
  /// Writes part of a new file, from any thread. Not to be mixed with `write`.
  virtual void write_at(std::uint64_t offset, std::string_view bytes);

  /// If not zero, `write_part` works, and every part but the last must be a multiple of this.
  [[nodiscard]] virtual std::uint64_t part_unit() const { return 0; }
  /// Has `fill` write the bytes that follow part `index` - 1, where part 0 is what `write` gets.
  /// From any thread, once for each index. `commit` joins the parts, and gives `unsupported` if the
  /// store will not.
  virtual void write_part(std::size_t index, const std::function<void(Writer&)>& fill);
};

}  // namespace howdah
