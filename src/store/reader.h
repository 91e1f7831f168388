#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace howdah {

/// Takes bytes in order. They are valid only during the call.
using ByteSink = std::function<void(std::string_view)>;

/// One version of one file. Thread-safe: ranges may be read in parallel.
class Reader {
 public:
  virtual ~Reader() = default;

  /// The length when it was opened. For a file being written, all that was flushed by then.
  [[nodiscard]] virtual std::uint64_t size() const = 0;

  /// Whether a writer had the file open, where the store can tell.
  [[nodiscard]] virtual bool may_grow() const { return false; }

  /// The length of the parts that are best read in parallel: the block size, where there is one.
  [[nodiscard]] virtual std::uint64_t part_size() const = 0;

  /// Gives `sink` exactly this range, which must lie within `size()`, or throws. Bytes are
  /// verified before they are given and never given twice. What `sink` throws passes through.
  virtual void stream(std::uint64_t offset, std::uint64_t length, const ByteSink& sink) = 0;

  /// Fills `buffer` from `offset`, under the rules of `stream`.
  virtual void read(std::uint64_t offset, std::span<char> buffer) {
    char* next = buffer.data();
    stream(offset, buffer.size(),
           [&](std::string_view bytes) { next += bytes.copy(next, bytes.size()); });
  }
};

}  // namespace howdah
