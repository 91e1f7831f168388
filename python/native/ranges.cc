#include "ranges.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <ranges>
#include <string_view>

#include "base/worker_pool.h"
#include "ops/walk/walker.h"
#include "store/batch_opening.h"

namespace howdah::python {
namespace {

/// Larger files may be wanted only in part.
constexpr std::uint64_t small_file = std::uint64_t{64} << 10U;
constexpr std::size_t batches_at_once = 3;

/// Opened by the first slice that needs it, and closed by the last.
struct SharedFile {
  std::string path;
  std::vector<std::size_t> slices;
  std::optional<FoundFile> found;
  std::mutex mutex;
  std::optional<Result<std::unique_ptr<Reader>>> reader;
  std::atomic<std::size_t> unread = 0;

  Reader& open(Store& store) {
    const std::scoped_lock lock(mutex);
    if (!reader) {
      reader = attempt([&] { return found ? std::move(*found).open() : store.open(path); });
    }
    if (!*reader) throw Error(reader->error());
    return ***reader;
  }
};

/// Runs `work(0)` up to `work(count - 1)`, begun in that order, on this thread and others.
void share_out(std::size_t count, std::size_t threads,
               const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto work_on = [&] {
    for (std::size_t turn = next++; turn < count; turn = next++) {
      throw_if_cancelled();
      work(turn);
    }
  };
  std::vector<Future<void>> helpers;
  WorkerPool pool(threads);
  for (std::size_t i = 1; i < std::min(threads, count); ++i)
    helpers.push_back(pool.submit(work_on));
  work_on();
  for (Future<void>& helper : helpers) helper.get();
}

std::string read_slice(Reader& reader, const Slice& slice) {
  const auto size = static_cast<std::int64_t>(reader.size());
  const auto place = [&](std::int64_t bound) {
    return static_cast<std::uint64_t>(
        std::clamp<std::int64_t>(bound < 0 ? size + bound : bound, 0, size));
  };
  const std::uint64_t start = place(slice.start.value_or(0));
  const std::uint64_t end = place(slice.end.value_or(size));
  return read_range(reader, start, std::max(start, end) - start);
}

class SliceReads {
 public:
  SliceReads(Store& store, const std::vector<Slice>& slices)
      : store_(store), slices_(slices), results_(slices.size()) {
    std::map<std::string_view, SharedFile*> by_path;
    for (std::size_t index = 0; index < slices.size(); ++index) {
      SharedFile*& file = by_path[slices[index].path];
      if (file == nullptr) file = &files_.emplace_back(slices[index].path);
      file->slices.push_back(index);
      ++file->unread;
    }
  }

  std::vector<Result<std::string>> run() && {
    if (auto* const batches = dynamic_cast<BatchOpening*>(&store_)) {
      constexpr std::size_t size = BatchOpening::max_files;
      share_out((files_.size() + size - 1) / size, batches_at_once,
                [&](std::size_t batch) { read_small(*batches, batch * size); });
    }
    // File by file, so that few are open at once.
    std::vector<std::pair<SharedFile*, std::size_t>> rest;
    for (SharedFile& file : files_) {
      if (file.unread == 0) continue;
      for (const std::size_t index : file.slices) rest.emplace_back(&file, index);
    }
    share_out(rest.size(), store_.capabilities().transfer_concurrency,
              [&](std::size_t turn) { read(*rest[turn].first, rest[turn].second); });
    return std::move(results_);
  }

 private:
  /// Begins to open a batch of files, and reads those that need no more than that.
  void read_small(BatchOpening& batches, std::size_t first) {
    auto files = files_ | std::views::drop(first) | std::views::take(BatchOpening::max_files);
    std::vector<std::string> paths;
    for (const SharedFile& file : files) paths.push_back(file.path);
    std::vector<FoundFile> found = batches.open_several(paths, small_file);
    for (auto&& [file, its] : std::views::zip(files, found)) {
      if (!file.found.emplace(std::move(its)).content) continue;
      for (const std::size_t index : file.slices) read(file, index);
    }
  }

  void read(SharedFile& file, std::size_t index) {
    Result<std::string>& result = results_[index];
    result = attempt([&] { return read_slice(file.open(store_), slices_[index]); });
    if (--file.unread == 0) file.reader.reset();
    if (!result && ends_walk(result.error())) throw Error(result.error());
  }

  Store& store_;
  const std::vector<Slice>& slices_;
  std::deque<SharedFile> files_;
  std::vector<Result<std::string>> results_;
};

}  // namespace

std::string read_range(Reader& reader, std::uint64_t offset, std::uint64_t length) {
  std::string bytes;
  bytes.reserve(length);
  if (length > 0) reader.stream(offset, length, [&](std::string_view more) { bytes += more; });
  return bytes;
}

std::vector<Result<std::string>> read_slices(Store& store, const std::vector<Slice>& slices) {
  return SliceReads(store, slices).run();
}

}  // namespace howdah::python
