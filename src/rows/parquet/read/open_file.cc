#include "rows/parquet/read/open_file.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include "base/text.h"
#include "base/workload.h"
#include "rows/bytes/let_go.h"
#include "rows/parquet/marks.h"

namespace howdah::rows::parquet {
namespace {

/// The footer's length, and the magic.
constexpr std::size_t trailer_size = sizeof(std::uint32_t) + magic.size();
constexpr std::size_t usual_footer = std::size_t{64} << 10;
constexpr std::size_t max_footer = std::size_t{256} << 20;
/// For the pieces of all columns, and again for chunks that were fetched before their time.
constexpr std::size_t memory = std::size_t{12} << 20;
constexpr std::size_t min_piece = std::size_t{16} << 10;
constexpr std::size_t max_piece = std::size_t{2} << 20;
/// Bytes between chunks that cost less to read than a call does.
constexpr std::size_t max_gap = std::size_t{16} << 10;

void append(Reader& file, std::uint64_t offset, std::size_t length, Buffer& out) {
  file.read(offset, {out.room(length), length});
  workload.bytes.advance(length);
  out.grow(length);
}

/// Gives the footer, and sets `start` to where it is.
std::unique_ptr<ParsedFile> read_footer(Reader& file, std::uint64_t& start) {
  const std::uint64_t size = file.size();
  Buffer tail;
  const std::size_t guess = std::min<std::uint64_t>(size, usual_footer);
  append(file, size - guess, guess, tail);
  if (size < magic.size() + trailer_size || !tail.view().ends_with(magic)) {
    fail(ErrorCode::corrupt,
         "the Parquet file has no footer; it is cut short or still being written");
  }
  std::uint32_t length = 0;
  std::memcpy(&length, tail.data() + tail.size() - trailer_size, sizeof length);
  if (length > size - magic.size() - trailer_size) {
    fail(ErrorCode::corrupt, "it is damaged: its footer is longer than the file");
  }
  if (length > max_footer) fail(ErrorCode::limit, "its footer is past {}", human_size(max_footer));
  start = size - trailer_size - length;
  if (size - start > tail.size()) {
    tail.recycle();
    append(file, start, size - start, tail);
  }
  return unwrap(load_module<Library>().parse(
      tail.view().substr(tail.size() - trailer_size - length, length)));
}

/// Checks that the chunks lie before `end`, and gives the place that is halfway through them.
std::uint64_t middle_of(const RowGroup& group, std::uint64_t end) {
  std::uint64_t first = end;
  std::uint64_t last = 0;
  for (const ColumnChunk& chunk : group.chunks) {
    if (chunk.offset < magic.size() || chunk.offset > end || chunk.length > end - chunk.offset) {
      fail(ErrorCode::corrupt, "it is damaged: a column lies outside the file");
    }
    first = std::min(first, chunk.offset);
    last = std::max(last, chunk.offset + chunk.length);
  }
  return (first + last) / 2;
}

class PieceBytes final : public ChunkBytes {
 public:
  /// `held` is the start of the chunk.
  PieceBytes(Reader& file, const ColumnChunk& chunk, std::size_t piece_size, Buffer held,
             Shelf::Place& place)
      : file_(file),
        place_(place),
        next_(chunk.offset + held.size()),
        end_(chunk.offset + chunk.length),
        piece_size_(piece_size),
        held_(std::move(held)) {}

  Result<std::string_view> peek(std::size_t count) override {
    return attempt([&] {
      if (held_.size() - taken_ < count && next_ < end_) read(count);
      return held_.view().substr(taken_);
    });
  }
  void skip(std::size_t count) override { taken_ += count; }
  Result<std::string_view> keep(std::string_view page) override {
    return attempt([&] {
      const std::string_view kept = place_.keep(page);
      const std::string_view held = held_.view();
      const bool is_held = std::less_equal()(held.data(), kept.data()) &&
                           std::less()(kept.data(), held.data() + held.size());
      if (!is_held && taken_ > 0 && held.size() > piece_size_) {
        Buffer rest(held.substr(std::exchange(taken_, 0)));
        let_go(held);
        held_ = std::move(rest);
      }
      return kept;
    });
  }

 private:
  void read(std::size_t count) {
    const std::size_t kept = held_.size() - taken_;
    if (kept > 0) std::memmove(held_.data(), held_.data() + taken_, kept);
    held_.truncate(kept);
    taken_ = 0;
    // The next page's header comes along.
    const std::size_t wanted = std::max(count - kept + min_piece, piece_size_);
    const std::size_t length = std::min<std::uint64_t>(wanted, end_ - next_);
    append(file_, next_, length, held_);
    next_ += length;
  }

  Reader& file_;
  Shelf::Place& place_;
  std::uint64_t next_;
  std::uint64_t end_;
  std::size_t piece_size_;
  Buffer held_;
  std::size_t taken_ = 0;
};

}  // namespace

OpenFile::OpenFile(const FileRange& range) : file_(range.file) {
  std::uint64_t footer_start = 0;
  parsed_ = read_footer(*file_, footer_start);
  const auto version = footer().properties.find(version_key);
  if (version != footer().properties.end() && version->second != marks_version) {
    fail(ErrorCode::unsupported, "its {} is '{}', which needs a newer howdah", version_key,
         version->second);
  }
  for (std::size_t i = 0; i < footer().groups.size(); ++i) {
    const RowGroup& group = footer().groups[i];
    if (group.rows == 0 || group.chunks.empty()) continue;
    width_ = group.chunks.size();
    const std::uint64_t middle = middle_of(group, footer_start);
    if (middle >= range.offset && middle < range.end()) groups_.push_back(i);
  }
  piece_size_ = std::clamp(memory / (width_ + 1), min_piece, max_piece);
  is_fetched_.resize(groups_.size() * width_);
}

const ColumnChunk& OpenFile::chunk(std::size_t number) const {
  return footer().groups[groups_[number / width_]].chunks[number % width_];
}

std::unique_ptr<ChunkBytes> OpenFile::bytes_of(std::size_t index, std::size_t column,
                                               Shelf::Place& place) {
  const std::size_t number = (index * width_) + column;
  Buffer held;
  if (chunk(number).length <= piece_size_) {
    const std::scoped_lock lock(mutex_);
    if (!is_fetched_[number]) fetch_from(number);
    held = std::move(waiting_.extract(number).mapped());
    waiting_bytes_ -= held.size();
  }
  return std::make_unique<PieceBytes>(*file_, chunk(number), piece_size_, std::move(held), place);
}

void OpenFile::fetch_from(std::size_t first) {
  const std::uint64_t start = chunk(first).offset;
  std::uint64_t end = start + chunk(first).length;
  std::size_t last = first;
  for (; last + 1 < is_fetched_.size() && waiting_bytes_ < memory; ++last) {
    const ColumnChunk& next = chunk(last + 1);
    const bool is_near = next.offset >= end && next.offset - end <= max_gap;
    if (is_fetched_[last + 1] || !is_near || next.length > piece_size_ || end - start > max_piece) {
      break;
    }
    end = next.offset + next.length;
  }
  Buffer bytes;
  append(*file_, start, end - start, bytes);
  for (std::size_t number = first; number <= last; ++number) {
    const ColumnChunk& one = chunk(number);
    waiting_.emplace(number, Buffer(bytes.view().substr(one.offset - start, one.length)));
    waiting_bytes_ += one.length;
    is_fetched_[number] = true;
  }
}

}  // namespace howdah::rows::parquet
