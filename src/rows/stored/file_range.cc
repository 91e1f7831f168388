#include "rows/stored/file_range.h"

#include <algorithm>
#include <deque>
#include <vector>

#include "base/worker_pool.h"
#include "base/workload.h"

namespace howdah::rows {
namespace {

constexpr std::uint64_t first_part = std::uint64_t{256} << 10;
constexpr std::uint64_t full_part = std::uint64_t{4} << 20;
constexpr std::size_t max_parts_ahead = 8;

Buffer read_part(Reader& file, std::uint64_t offset, std::size_t length, Buffer buffer) {
  file.read(offset, {buffer.room(length), length});
  buffer.grow(length);
  return buffer;
}

class ReadAhead final : public Source {
 public:
  ReadAhead(const FileRange& range, std::uint64_t offset)
      : file_(range.file), start_(offset), end_(range.end()), taken_(offset), requested_(offset) {}

  std::size_t read(std::span<char> buffer) override {
    if (given_ == part_.size() && !take_part()) return 0;
    const std::size_t got = part_.view().copy(buffer.data(), buffer.size(), given_);
    given_ += got;
    workload.bytes.advance(got);
    return got;
  }

 private:
  bool take_part() {
    if (taken_ >= file_->size()) return false;
    part_.truncate(0);
    given_ = 0;
    if (ahead_.empty()) {
      requested_ = std::min(file_->size(), taken_ + first_part);
      part_ = read_part(*file_, taken_, requested_ - taken_, std::move(part_));
    } else {
      spare_.push_back(std::exchange(part_, ahead_.front().get()));
      ahead_.pop_front();
    }
    // One who takes only the first part, for a header or the first row, causes no further read.
    const std::uint64_t lead = 2 * (taken_ - start_);
    taken_ += part_.size();
    while (requested_ < std::min(end_, taken_ + lead) && ahead_.size() < max_parts_ahead) request();
    return true;
  }

  void request() {
    const std::uint64_t offset = requested_;
    // Ending on a multiple of the part size keeps a part inside one block.
    requested_ = std::min(end_, (offset / full_part + 1) * full_part);
    Buffer buffer;
    if (!spare_.empty()) {
      buffer = std::move(spare_.back());
      spare_.pop_back();
    }
    ahead_.push_back(
        pool_.submit([this, offset, end = requested_, buffer = std::move(buffer)]() mutable {
          return read_part(*file_, offset, end - offset, std::move(buffer));
        }));
  }

  std::shared_ptr<Reader> file_;
  std::uint64_t start_;
  std::uint64_t end_;
  /// Where `part_` ends, and where the parts ahead do.
  std::uint64_t taken_;
  std::uint64_t requested_;
  Buffer part_;
  std::size_t given_ = 0;
  std::deque<Future<Buffer>> ahead_;
  std::vector<Buffer> spare_;
  WorkerPool pool_{max_parts_ahead};
};

}  // namespace

std::unique_ptr<Source> stream_from(const FileRange& range, std::uint64_t offset) {
  if (!range.is_local) return std::make_unique<ReadAhead>(range, offset);
  return make_source([file = range.file, offset](std::span<char> buffer) mutable -> std::size_t {
    if (offset >= file->size()) return 0;
    buffer = buffer.first(std::min<std::uint64_t>(buffer.size(), file->size() - offset));
    file->read(offset, buffer);
    offset += buffer.size();
    workload.bytes.advance(buffer.size());
    return buffer.size();
  });
}

}  // namespace howdah::rows
