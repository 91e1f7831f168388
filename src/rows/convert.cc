// Each thread takes a chunk all the way: it reads it, converts it, waits for its turn and writes
// it. The bytes stay in one core's cache, and memory is one chunk for each thread.

#include "rows/convert.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "base/text.h"
#include "base/worker_pool.h"

namespace howdah::rows {
namespace {

constexpr std::size_t max_threads = 16;
/// While a chunk that may grow past this is in work, no other is read.
constexpr std::size_t heavy_chunk = std::size_t{4} << 20;

void check_utf8(std::string_view text, std::string_view advice) {
  if (is_utf8(text)) return;
  std::size_t at = 0;
  while (const std::size_t length = utf8_length(text.substr(at))) at += length;
  throw BadRow(at, fmt::format("the text is not UTF-8; {}", advice));
}

class Converter {
 public:
  Converter(TableReader& reader, const Formatter& formatter, const ConvertOptions& options,
            const std::function<void(const Piece&)>& sink)
      : reader_(reader), formatter_(formatter), options_(options), sink_(sink) {}

  std::uint64_t run() {
    // One more than the cores, since one is often waiting for its turn or for I/O.
    const std::size_t wanted = options_.threads > 0 ? options_.threads : available_cores() + 1;
    const std::size_t threads = std::min(wanted, max_threads);
    WorkerPool pool(threads);
    for (std::size_t i = 0; i < threads; ++i) {
      pool.submit([this] { work(); }).then([this](Result<void> end) {
        if (!end) finish(std::move(end));
      });
    }
    std::unique_lock lock(mutex_);
    wait(changed_, lock, [this] { return outcome_.has_value(); });
    unwrap(*outcome_);
    return rows_;
  }

 private:
  struct Job {
    Chunk chunk;
    Buffer text;
    Buffer frame;
  };

  void work() {
    Job job;
    while (true) {
      std::unique_lock reading(read_mutex_);
      if (read_all_) return;
      const std::uint64_t ticket = tickets_++;
      const Result<bool> more = attempt([&] { return reader_.next(job.chunk); });
      read_all_ = !more.value_or(false);
      if (read_all_) {
        if (await_turn(ticket)) finish(more.transform([](bool /*more*/) {}));
        return;
      }
      const Chunk& chunk = job.chunk;
      if (chunk.bytes.size() + (chunk.lines * formatter_.row_overhead()) < heavy_chunk) {
        reading.unlock();
      }
      if (!convert_and_give(job, ticket)) return;
      job.chunk.bytes.recycle();
      job.text.recycle();
      job.frame.recycle();
    }
  }

  /// Returns whether more rows are wanted.
  bool convert_and_give(Job& job, std::uint64_t ticket) {
    Result<std::uint64_t> rows = attempt([&] { return convert_chunk(job, options_.limit); });
    if (!await_turn(ticket)) return false;
    // Only now is it known how many of these rows are wanted.
    const std::uint64_t wanted = options_.limit - rows_;
    if (options_.limit != all_rows && (!rows || *rows >= wanted)) rows = convert_chunk(job, wanted);
    const std::uint64_t count = unwrap(std::move(rows));
    if (count > 0) {
      // What the sink starts, such as a writer, outlives this pool and must not stop with it.
      const CancelScope scope(caller_);
      const std::string_view bytes = (options_.codec != nullptr ? job.frame : job.text).view();
      sink_({.bytes = bytes, .position = job.chunk.position});
      if (options_.progress) options_.progress(count, bytes.size());
    }
    const std::scoped_lock lock(mutex_);
    rows_ += count;
    ++turn_;
    if (count == wanted) outcome_.emplace();
    changed_.notify_all();
    return !outcome_;
  }

  std::uint64_t convert_chunk(Job& job, std::uint64_t limit) const {
    job.text.recycle();
    job.frame.recycle();
    const std::string_view text = job.chunk.text();
    try {
      const Parsed parsed =
          parse_rows(reader_.layout(), reader_.columns(), text, limit,
                     [&](const Batch& batch) { formatter_.append(batch, job.text); });
      if (!options_.utf8_advice.empty()) {
        check_utf8(text.substr(0, parsed.length), options_.utf8_advice);
      }
      if (options_.codec != nullptr) options_.codec->compress(job.text.view(), job.frame);
      return parsed.rows;
    } catch (const BadRow& bad) {
      throw job.chunk.locate(bad);
    }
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

  TableReader& reader_;
  const Formatter& formatter_;
  const ConvertOptions& options_;
  const std::function<void(const Piece&)>& sink_;
  const std::stop_token caller_ = current_stop_token();

  std::mutex read_mutex_;
  std::uint64_t tickets_ = 0;
  bool read_all_ = false;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::uint64_t turn_ = 0;
  /// Changed only by the thread whose turn it is.
  std::uint64_t rows_ = 0;
  std::optional<Result<void>> outcome_;
};

}  // namespace

std::uint64_t convert(TableReader& reader, const Formatter& formatter,
                      const ConvertOptions& options,
                      const std::function<void(const Piece&)>& sink) {
  if (options.limit == 0) return 0;
  return Converter(reader, formatter, options, sink).run();
}

}  // namespace howdah::rows
