#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>
#include <utility>

namespace howdah::rows {

/// How far past the end of its data vector code may read or write.
inline constexpr std::size_t padding = 64;

/// Growing bytes that are followed by `padding`. Room that is never written costs no memory.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::string_view bytes) { append(bytes); }
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~Buffer() { std::free(data_); }

  [[nodiscard]] char* data() { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view view() const { return {data_, size_}; }

  /// Makes room for `count` more bytes and returns where they go. `grow` then takes them in.
  char* room(std::size_t count) {
    if (const std::size_t needed = size_ + count + padding; needed > capacity_) {
      // realloc moves a large block by remapping it, so a long row is never held twice.
      void* larger = std::realloc(data_, needed + (size_ / 2));
      if (larger == nullptr) throw std::bad_alloc();
      data_ = static_cast<char*>(larger);
      capacity_ = needed + (size_ / 2);
    }
    return data_ + size_;
  }
  void grow(std::size_t count) { size_ += count; }
  void append(std::string_view bytes) { grow(bytes.copy(room(bytes.size()), bytes.size())); }
  void truncate(std::size_t size) { size_ = size; }

  /// Empties it for another use, and gives back the memory of an unusually large content.
  void recycle() {
    constexpr std::size_t usual = std::size_t{4} << 20;
    if (size_ > usual) *this = Buffer();
    size_ = 0;
  }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace howdah::rows
