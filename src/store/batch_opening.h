#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "store/reader.h"

namespace howdah {

/// A file whose opening has begun.
struct FoundFile {
  /// Set if no more is needed of a server: all of its bytes, verified, or why it cannot be opened.
  std::optional<Result<std::string>> content;
  /// Otherwise this ends the opening.
  std::move_only_function<std::unique_ptr<Reader>()> finish;

  /// Gives, or throws, what `Store::open` would have.
  std::unique_ptr<Reader> open() &&;
};

/// What a Store also is if it gets many small files with less work than one by one.
class BatchOpening {
 public:
  static constexpr std::size_t max_files = 64;

  virtual ~BatchOpening() = default;

  /// Looks up to `max_files` files up, and may bring the bytes of those no longer than `small`
  /// along. Throws only if cancelled. The store must outlive the results.
  virtual std::vector<FoundFile> open_several(std::span<const std::string> paths,
                                              std::uint64_t small) = 0;
};

}  // namespace howdah
