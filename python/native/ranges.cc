#include "ranges.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <string_view>

#include "base/worker_pool.h"
#include "ops/walk/walker.h"

namespace howdah::python {
namespace {

/// Opened by the first slice that needs it, and closed by the last.
struct SharedFile {
  std::mutex mutex;
  std::optional<Result<std::unique_ptr<Reader>>> reader;
  std::atomic<std::size_t> unread = 0;

  Reader& open(Store& store, const std::string& path) {
    const std::scoped_lock lock(mutex);
    if (!reader) reader = attempt([&] { return store.open(path); });
    if (!*reader) throw Error(reader->error());
    return ***reader;
  }
};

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

}  // namespace

std::string read_range(Reader& reader, std::uint64_t offset, std::uint64_t length) {
  std::string bytes;
  bytes.reserve(length);
  if (length > 0) reader.stream(offset, length, [&](std::string_view more) { bytes += more; });
  return bytes;
}

std::vector<Result<std::string>> read_slices(Store& store, const std::vector<Slice>& slices) {
  std::map<std::string_view, SharedFile> files;
  for (const Slice& slice : slices) ++files[slice.path].unread;
  // File by file, so that few are open at once.
  std::vector<std::size_t> order(slices.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) -> auto& { return slices[i].path; });

  std::vector<Result<std::string>> results(slices.size());
  std::atomic<std::size_t> next = 0;
  const auto read_some = [&] {
    for (std::size_t turn = next++; turn < order.size(); turn = next++) {
      const Slice& slice = slices[order[turn]];
      Result<std::string>& result = results[order[turn]];
      SharedFile& file = files.at(slice.path);
      throw_if_cancelled();
      result = attempt([&] { return read_slice(file.open(store, slice.path), slice); });
      if (--file.unread == 0) file.reader.reset();
      if (!result && ends_walk(result.error())) throw Error(result.error());
    }
  };
  const std::size_t threads = std::min(slices.size(), store.capabilities().transfer_concurrency);
  std::vector<Future<void>> helpers;
  WorkerPool pool(threads);
  for (std::size_t i = 1; i < threads; ++i) helpers.push_back(pool.submit(read_some));
  read_some();
  for (Future<void>& helper : helpers) helper.get();
  return results;
}

}  // namespace howdah::python
