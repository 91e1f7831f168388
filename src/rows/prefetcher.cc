#include "rows/prefetcher.h"

#include <algorithm>

namespace howdah::rows {
namespace {

// At most 8 MiB of first bytes and 32 MiB of ranges are held.
constexpr std::size_t files_ahead = 32;
constexpr std::uint64_t head_size = std::uint64_t{256} << 10;
constexpr std::size_t max_ranges_ahead = 8;
constexpr std::uint64_t range_size = std::uint64_t{4} << 20;

Buffer read_range(Reader& reader, std::uint64_t offset, std::size_t length, Buffer buffer) {
  reader.read(offset, {buffer.room(length), length});
  buffer.grow(length);
  return buffer;
}

}  // namespace

Prefetcher::Prefetcher(Store& store, std::vector<std::string> paths)
    : store_(store),
      paths_(std::move(paths)),
      pool_(std::clamp<std::size_t>(store.capabilities().transfer_concurrency, 1, files_ahead)) {}

std::optional<InputFile> Prefetcher::next() {
  if (!files_.empty()) files_.pop_front();
  start_opening();
  if (files_.empty()) return std::nullopt;
  finish_opening(files_.front());
  if (const std::optional<Error>& error = files_.front().error) {
    if (error->code() != ErrorCode::not_found) throw Error(*error);
    fail(ErrorCode::changed, "{}; it was removed or replaced after it was listed",
         error->message());
  }
  start_ranges();
  return InputFile{.name = store_.url(paths_[opened_ - files_.size()]),
                   .bytes = make_source([this](std::span<char> buffer) { return read(buffer); })};
}

std::size_t Prefetcher::read(std::span<char> buffer) {
  File& file = files_.front();
  if (file.given == file.bytes.size()) {
    if (file.ranges.empty()) return 0;
    if (file.bytes.size() > head_size) spare_.push_back(std::move(file.bytes));
    file.bytes = file.ranges.front().get();
    file.given = 0;
    file.ranges.pop_front();
    --ranges_ahead_;
    start_ranges();
  }
  const std::size_t got = file.bytes.view().copy(buffer.data(), buffer.size(), file.given);
  file.given += got;
  return got;
}

void Prefetcher::start_opening() {
  for (; files_.size() < files_ahead && opened_ < paths_.size(); ++opened_) {
    files_.emplace_back().opening = pool_.submit([this, index = opened_] {
      std::shared_ptr<Reader> reader = store_.open(paths_[index]);
      Buffer head = read_range(*reader, 0, std::min(reader->size(), head_size), {});
      return std::pair(std::move(reader), std::move(head));
    });
  }
}

void Prefetcher::finish_opening(File& file) {
  if (!file.opening.valid()) return;
  auto opened = file.opening.result();
  if (!opened) {
    file.error = std::move(opened).error();
    return;
  }
  std::tie(file.reader, file.bytes) = *std::move(opened);
  file.requested = file.bytes.size();
}

/// Ranges are started strictly in order, so the file being read is never left without one.
void Prefetcher::start_ranges() {
  for (File& file : files_) {
    if (file.opening.valid() && !file.opening.ready()) return;
    finish_opening(file);
    if (file.error) return;
    while (file.requested < file.reader->size()) {
      if (ranges_ahead_ == max_ranges_ahead) return;
      const std::uint64_t offset = file.requested;
      // Ending on a multiple of the range size keeps a range inside one block.
      file.requested = std::min(file.reader->size(), (offset / range_size + 1) * range_size);
      Buffer buffer;
      if (!spare_.empty()) {
        buffer = std::move(spare_.back());
        buffer.recycle();
        spare_.pop_back();
      }
      file.ranges.push_back(pool_.submit([reader = file.reader, offset, end = file.requested,
                                          buffer = std::move(buffer)]() mutable {
        return read_range(*reader, offset, end - offset, std::move(buffer));
      }));
      ++ranges_ahead_;
    }
  }
}

}  // namespace howdah::rows
