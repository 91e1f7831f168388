// A row needs the current page and the dictionary of every column at once, and those of a wide file
// come to more than memory may hold. What does not fit waits in a temporary file, which is mapped,
// so that it is decoded like any other bytes and takes memory only while its column is at work.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"

namespace howdah::rows::parquet {

/// The memory for one file's pages. Thread-safe. It must outlive its places and turns.
class Shelf {
  struct Region {
    std::uint64_t offset = 0;
    std::span<char> bytes;
    /// The whole mapping that it lies in.
    std::span<char> segment;
  };

 public:
  /// For one page or dictionary after another. One thread at a time.
  class Place {
   public:
    explicit Place(Shelf& shelf) : shelf_(shelf) {}
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place() { shelf_.give_back(counted_); }

    /// Takes the place of what was kept before. Gives `bytes` themselves if they may stay in
    /// memory, and otherwise a copy that is valid until the next call and aligned like a page.
    std::string_view keep(std::string_view bytes);
    [[nodiscard]] bool has_copy() const { return has_copy_; }
    /// The size of the largest that it has kept.
    [[nodiscard]] std::size_t largest() const { return largest_; }
    /// Gives back the memory that looking at the copy took.
    void rest() const;

   private:
    Shelf& shelf_;
    std::size_t counted_ = 0;
    std::size_t largest_ = 0;
    bool has_copy_ = false;
    Region region_;
  };

  /// Held while a page of about `size` bytes is unpacked. It waits until the others that are being
  /// unpacked leave room for it, so memory does not follow the number of threads.
  class Turn {
   public:
    Turn(Shelf& shelf, std::size_t size);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    Shelf& shelf_;
    std::size_t size_;
  };

  Shelf() = default;
  Shelf(const Shelf&) = delete;
  Shelf& operator=(const Shelf&) = delete;
  ~Shelf();

 private:
  bool try_count(std::size_t size);
  void give_back(std::size_t size);
  /// Makes `region` larger if it must.
  void copy(std::string_view bytes, Region& region);
  Region carve(std::size_t size);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::size_t in_memory_ = 0;
  std::size_t unpacking_ = 0;

  Descriptor file_;
  std::string name_;
  std::vector<std::span<char>> segments_;
  /// What is left of the last segment, which ends where the file does.
  Region rest_;
};

}  // namespace howdah::rows::parquet
