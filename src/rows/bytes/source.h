#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "rows/bytes/buffer.h"

namespace howdah::rows {

/// Bytes from start to end. Decompression and decoding are Sources that wrap another.
class Source {
 public:
  virtual ~Source() = default;
  /// Puts at least one byte into `buffer`, which is not empty, and returns how many; 0 at the end.
  virtual std::size_t read(std::span<char> buffer) = 0;
};

/// The Source that calls `read`.
std::unique_ptr<Source> make_source(std::move_only_function<std::size_t(std::span<char>)> read);

/// A Source whose next bytes can be looked at before they are taken.
class Lookahead final : public Source {
 public:
  explicit Lookahead(std::unique_ptr<Source> source) : source_(std::move(source)) {}

  /// At least `count` of the next bytes, or all that are left. Valid until the next call.
  std::string_view peek(std::size_t count);
  /// Takes bytes that `peek` has shown.
  void skip(std::size_t count) { taken_ += count; }
  std::size_t read(std::span<char> buffer) override;

 private:
  std::unique_ptr<Source> source_;
  Buffer held_;
  std::size_t taken_ = 0;
  bool ended_ = false;
};

}  // namespace howdah::rows
