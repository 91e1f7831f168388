// Arrow's system pool takes aligned blocks from the C library, which does not give a freed one out
// again for the same size. Pages that come and go would then leave their memory behind.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "arrow_library.h"
#include "rows/bytes/let_go.h"

namespace howdah::rows::parquet {
namespace {

class PagePool final : public arrow::MemoryPool {
 public:
  /// The address that `malloc` gave lies just before the aligned bytes.
  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override {
    std::size_t room = static_cast<std::size_t>(size) + static_cast<std::size_t>(alignment);
    void* const block = std::malloc(sizeof(void*) + room);
    if (block == nullptr) return arrow::Status::OutOfMemory("no memory for a page");
    void* start = static_cast<char*>(block) + sizeof(void*);
    *out = static_cast<std::uint8_t*>(std::align(alignment, size, start, room));
    std::memcpy(*out - sizeof(void*), static_cast<const void*>(&block), sizeof(void*));
    return arrow::Status::OK();
  }

  arrow::Status Reallocate(std::int64_t old_size, std::int64_t new_size, std::int64_t alignment,
                           std::uint8_t** bytes) override {
    std::uint8_t* const old = *bytes;
    ARROW_RETURN_NOT_OK(Allocate(new_size, alignment, bytes));
    std::memcpy(*bytes, old, std::min(old_size, new_size));
    Free(old, old_size, alignment);
    return arrow::Status::OK();
  }

  void Free(std::uint8_t* bytes, std::int64_t size, std::int64_t /*alignment*/) override {
    void* block = nullptr;
    std::memcpy(static_cast<void*>(&block), bytes - sizeof(void*), sizeof(void*));
    let_go({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)});
    std::free(block);
  }

  // It keeps no statistics.
  [[nodiscard]] std::int64_t bytes_allocated() const override { return 0; }
  [[nodiscard]] std::int64_t total_bytes_allocated() const override { return 0; }
  [[nodiscard]] std::int64_t num_allocations() const override { return 0; }
  [[nodiscard]] std::string backend_name() const override { return "malloc"; }
};

}  // namespace

arrow::MemoryPool* page_pool() {
  static PagePool pool;
  return &pool;
}

}  // namespace howdah::rows::parquet
