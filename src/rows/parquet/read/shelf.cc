#include "rows/parquet/read/shelf.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/cancel.h"
#include "base/error.h"
#include "store/temporary_file.h"

namespace howdah::rows::parquet {
namespace {

constexpr std::size_t max_in_memory = std::size_t{24} << 20;
constexpr std::size_t max_unpacking = std::size_t{12} << 20;
/// Smaller bytes stay in memory, since a copy of them takes a page of it too.
constexpr std::size_t min_copied = std::size_t{2} << 10;
constexpr std::size_t min_segment = std::size_t{64} << 20;
/// A look at one byte may map all that shares a huge page with it.
constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t alignment = 64;

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace

std::string_view Shelf::Place::keep(std::string_view bytes) {
  shelf_.give_back(std::exchange(counted_, 0));
  largest_ = std::max(largest_, bytes.size());
  rest();
  has_copy_ = !shelf_.try_count(bytes.size());
  if (!has_copy_) {
    counted_ = bytes.size();
    return bytes;
  }
  shelf_.copy(bytes, region_);
  return {region_.bytes.data(), bytes.size()};
}

void Shelf::Place::rest() const {
  if (!has_copy_) return;
  const auto start = static_cast<std::size_t>(region_.bytes.data() - region_.segment.data());
  const std::size_t first = start / huge_page * huge_page;
  const std::size_t end = round_up(start + region_.bytes.size(), huge_page);
  ::madvise(&region_.segment[first], end - first, MADV_DONTNEED);
}

Shelf::Turn::Turn(Shelf& shelf, std::size_t size)
    : shelf_(shelf), size_(std::min(size, max_unpacking)) {
  std::unique_lock lock(shelf_.mutex_);
  wait(shelf_.changed_, lock, [&] { return shelf_.unpacking_ + size_ <= max_unpacking; });
  shelf_.unpacking_ += size_;
}

Shelf::Turn::~Turn() {
  const std::scoped_lock lock(shelf_.mutex_);
  shelf_.unpacking_ -= size_;
  shelf_.changed_.notify_all();
}

Shelf::~Shelf() {
  for (const std::span<char> segment : segments_) ::munmap(segment.data(), segment.size());
}

bool Shelf::try_count(std::size_t size) {
  const std::scoped_lock lock(mutex_);
  if (size >= min_copied && in_memory_ + size > max_in_memory) return false;
  in_memory_ += size;
  return true;
}

void Shelf::give_back(std::size_t size) {
  const std::scoped_lock lock(mutex_);
  in_memory_ -= size;
}

// Written, and not stored through the mapping, so that a full disk is an error and no signal.
void Shelf::copy(std::string_view bytes, Region& region) {
  if (bytes.size() > region.bytes.size()) region = carve(bytes.size() + (region.bytes.size() / 2));
  constexpr std::size_t step = std::size_t{8} << 20;
  for (std::size_t at = 0; at < bytes.size();) {
    throw_if_cancelled();
    const ssize_t count = ::pwrite(file_.get(), &bytes[at], std::min(bytes.size() - at, step),
                                   static_cast<off_t>(region.offset + at));
    if (count < 0 && errno != EINTR) throw system_error(errno, name_);
    at += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  }
}

Shelf::Region Shelf::carve(std::size_t size) {
  size = round_up(size, alignment);
  const std::scoped_lock lock(mutex_);
  if (size > rest_.bytes.size()) {
    if (!file_.is_open()) file_ = open_temporary_file(name_);
    const std::uint64_t offset = rest_.offset + rest_.bytes.size();
    const std::size_t length = round_up(std::max(size, min_segment), huge_page);
    if (::ftruncate(file_.get(), static_cast<off_t>(offset + length)) != 0) {
      throw system_error(errno, name_);
    }
    void* const start =
        ::mmap(nullptr, length, PROT_READ, MAP_SHARED, file_.get(), static_cast<off_t>(offset));
    if (start == MAP_FAILED) throw system_error(errno, name_);
    const std::span<char> segment = segments_.emplace_back(static_cast<char*>(start), length);
    rest_ = {.offset = offset, .bytes = segment, .segment = segment};
  }
  const Region region{
      .offset = rest_.offset, .bytes = rest_.bytes.first(size), .segment = rest_.segment};
  rest_.offset += size;
  rest_.bytes = rest_.bytes.subspan(size);
  return region;
}

}  // namespace howdah::rows::parquet
