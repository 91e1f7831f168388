// What the readers of compressed data and of SequenceFiles share.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "hadoop/wire/framing.h"
#include "rows/bytes/buffer.h"
#include "rows/bytes/source.h"

namespace howdah::rows {

template <std::unsigned_integral T>
void append_number(T number, Buffer& out) {
  hadoop::store_big_endian(out.room(sizeof number), number);
  out.grow(sizeof number);
}

/// For C libraries, which take unsigned bytes and often lack `const`.
inline unsigned char* c_bytes(std::span<const char> bytes) {
  return reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));  // NOLINT(*-const-cast)
}

/// A file of some binary format. Its errors name both. Views are followed by `padding`, and are
/// valid until the next call that looks at more bytes.
class BinaryInput {
 public:
  /// `file` starts at `position`. `format` must outlive this.
  BinaryInput(std::unique_ptr<Source> file, std::string name, std::string_view format,
              std::uint64_t position = 0)
      : file_(std::move(file)), name_(std::move(name)), format_(format), position_(position) {}

  /// At least `count` of the next bytes, or all that are left.
  std::string_view peek(std::size_t count);
  void skip(std::size_t count) {
    file_.skip(count);
    position_ += count;
  }
  bool at_end() { return peek(1).empty(); }
  /// Exactly `count` bytes, or the file is cut short.
  std::string_view take(std::size_t count);
  /// Big-endian.
  template <std::unsigned_integral T>
  T number() {
    return hadoop::load_big_endian<T>(&take(sizeof(T)).front());
  }
  /// Checks, without taking it, that a stream starts here with as much of `magic` as there is.
  void expect_start(std::string_view magic);

  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  [[noreturn]] void cut_short() const;
  [[noreturn]] void damaged(std::string_view cause) const;

 private:
  Lookahead file_;
  std::string name_;
  std::string_view format_;
  std::uint64_t position_;
};

/// A Source whose bytes are made in pieces of their own sizes.
class PieceSource : public Source {
 public:
  std::size_t read(std::span<char> buffer) final;

 private:
  /// Valid until the next call. It is empty only at the end, and then stays so.
  virtual std::string_view next_piece() = 0;

  std::string_view piece_;
};

/// The content of one or more whole streams, one after another, from a library that takes its input
/// in any steps.
class StreamSource : public Source {
 public:
  std::size_t read(std::span<char> buffer) final;

 protected:
  struct Step {
    std::size_t taken = 0;
    std::size_t made = 0;
    bool ends_stream = false;
  };

  explicit StreamSource(BinaryInput input) : input_(std::move(input)) {}
  BinaryInput& input() { return input_; }

 private:
  /// Returns whether this stream promises another.
  virtual bool begin_stream() = 0;
  /// Both sizes fit in 32 bits.
  virtual Step step(std::string_view from, std::span<char> to) = 0;

  BinaryInput input_;
  bool in_stream_ = false;
  bool more_follows_ = true;
};

}  // namespace howdah::rows
