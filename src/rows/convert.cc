// Each thread takes a lot all the way: it reads it, packs it, waits for its turn and writes it.
// The bytes stay in one core's cache, and memory is one lot for each thread.

#include "rows/convert.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

#include "base/worker_pool.h"

namespace howdah::rows {
namespace {

constexpr std::size_t max_threads = 16;
/// While a lot that may grow past this is in work, no other is read.
constexpr std::size_t heavy_lot = std::size_t{4} << 20;
/// Past the first few, a thread starts only if the lots of all would then weigh no more than this.
constexpr std::size_t lots_weight = std::size_t{12} << 20;
constexpr std::size_t min_threads = 3;
/// What a pack may hold for a column, whatever its values.
constexpr std::size_t column_weight = 1024;

std::size_t most_threads(const ConvertOptions& options) {
  // One more than the cores, since one is often waiting for its turn or for I/O.
  return std::min(options.threads > 0 ? options.threads : available_cores() + 1, max_threads);
}

/// The bad rows of a lot whose turn has not come. With too many, it has to start again in its turn.
struct HeldRejects {
  void operator()(Reject row) {
    bytes += sizeof row + row.file.size() + row.cause.size() + (row.text ? row.text->size() : 0);
    if (bytes > heavy_lot) fail(ErrorCode::limit, "too many bad rows to hold");
    rows.push_back(std::move(row));
  }

  std::vector<Reject> rows;
  std::size_t bytes = 0;
};

class Converter {
 public:
  Converter(RowSource& source, const Packer& packer, const ConvertOptions& options,
            const PackSink& sink)
      : source_(source), packer_(packer), options_(options), sink_(sink) {}

  std::uint64_t run() {
    start_thread();
    std::unique_lock lock(mutex_);
    wait(changed_, lock, [this] { return outcome_.has_value(); });
    unwrap(*outcome_);
    return rows_;
  }

 private:
  void start_thread() {
    ++threads_;
    pool_.submit([this] { work(); }).then([this](Result<void> end) {
      if (!end) finish(std::move(end));
    });
  }

  /// While reading, after a lot of this weight.
  void consider_another_thread(std::size_t weight) {
    weight = std::min(weight, heavy_lot) + (source_.columns().count * column_weight);
    heaviest_ = std::max(heaviest_, weight);
    const bool has_room = threads_ < min_threads || (threads_ + 1) * heaviest_ <= lots_weight;
    if (threads_ < most_threads_ && has_room) start_thread();
  }

  void work() {
    std::unique_ptr<Lot> lot;
    const std::unique_ptr<Pack> pack = packer_.make_pack();
    while (true) {
      std::unique_lock reading(read_mutex_);
      if (read_all_) return;
      const std::uint64_t ticket = tickets_++;
      const Result<void> read = attempt([&] { lot = source_.next(std::move(lot)); });
      read_all_ = !read || !lot;
      if (read_all_) {
        if (await_turn(ticket)) finish(read);
        return;
      }
      const Lot::Extent extent = lot->extent();
      const std::size_t weight = extent.bytes + (extent.rows * packer_.row_overhead());
      consider_another_thread(weight);
      const bool is_heavy = weight >= heavy_lot;
      if (!is_heavy) reading.unlock();
      if (!pack_and_give(*lot, *pack, ticket)) return;
      pack->clear();
      if (is_heavy) lot.reset();
    }
  }

  /// Returns whether more rows are wanted.
  bool pack_and_give(Lot& lot, Pack& pack, std::uint64_t ticket) {
    HeldRejects held;
    Result<std::uint64_t> rows =
        attempt([&] { return fill(lot, pack, options_.limit, std::ref(held)); });
    if (!await_turn(ticket)) return false;
    // Only now is it known how many of these rows are wanted.
    const std::uint64_t wanted = options_.limit - rows_;
    if (held.bytes > heavy_lot || (options_.limit != all_rows && (!rows || *rows >= wanted))) {
      pack.clear();
      rows = fill(lot, pack, wanted, options_.reject);
    } else {
      for (Reject& row : held.rows) options_.reject(std::move(row));
    }
    const std::uint64_t count = unwrap(std::move(rows));
    if (count > 0) {
      // What the sink starts, such as a writer, outlives this pool and must not stop with it.
      const CancelScope scope(caller_);
      const std::size_t size = pack.size();
      sink_(pack, lot.extent().position);
      if (options_.progress) options_.progress(count, size);
    }
    const std::scoped_lock lock(mutex_);
    rows_ += count;
    ++turn_;
    if (count == wanted) outcome_.emplace();
    changed_.notify_all();
    return !outcome_;
  }

  std::uint64_t fill(Lot& lot, Pack& pack, std::uint64_t limit, const RejectSink& reject) const {
    std::uint64_t rows = 0;
    try {
      try {
        rows = lot.decode(limit, [&](const Batch& batch) { pack.add(batch); });
      } catch (const BadRow&) {
        if (!options_.reject) throw;
        pack.clear();
        rows = sift(lot, packer_, pack, limit, reject);
      }
      pack.seal();
    } catch (const BadRow& bad) {
      throw lot.locate(bad);
    }
    return rows;
  }

  /// False if the conversion has ended meanwhile.
  bool await_turn(std::uint64_t ticket) {
    std::unique_lock lock(mutex_);
    wait(changed_, lock, [&] { return turn_ == ticket || outcome_; });
    return !outcome_;
  }

  void finish(Result<void> outcome) {
    const std::scoped_lock lock(mutex_);
    if (!outcome_) outcome_ = std::move(outcome);
    changed_.notify_all();
  }

  RowSource& source_;
  const Packer& packer_;
  const ConvertOptions& options_;
  const PackSink& sink_;
  const std::stop_token caller_ = current_stop_token();
  const std::size_t most_threads_ = most_threads(options_);

  std::mutex read_mutex_;
  std::uint64_t tickets_ = 0;
  bool read_all_ = false;
  std::size_t threads_ = 0;
  std::size_t heaviest_ = 0;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::uint64_t turn_ = 0;
  /// Changed only by the thread whose turn it is.
  std::uint64_t rows_ = 0;
  std::optional<Result<void>> outcome_;
  WorkerPool pool_{most_threads_};
};

}  // namespace

std::uint64_t convert(RowSource& source, const Packer& packer, const ConvertOptions& options,
                      const PackSink& sink) {
  if (options.limit == 0) return 0;
  return Converter(source, packer, options, sink).run();
}

}  // namespace howdah::rows
