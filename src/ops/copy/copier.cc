#include "ops/copy/copier.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/worker_pool.h"

namespace howdah {
namespace {

/// A file up to this size holds little memory, and needs no turn.
constexpr std::uint64_t small_file_size = std::uint64_t{2} << 20U;
constexpr std::uint64_t max_streams_per_file = 4;

std::uint64_t part_count(const SourceFile& source) {
  const std::uint64_t part_size = std::max<std::uint64_t>(1, source.reader().part_size());
  return (source.size() + part_size - 1) / part_size;
}

}  // namespace

/// Waits for one stream, and takes up to `wanted` if they are free.
class Copier::Turn {
 public:
  Turn(Copier& copier, const SourceFile& source, std::size_t wanted) : copier_(&copier) {
    if (source.size() <= small_file_size) return;
    std::unique_lock lock(copier.mutex_);
    wait(copier.stream_freed_, lock, [&] { return copier.free_streams_ > 0; });
    taken_ = std::clamp<std::size_t>(wanted, 1, copier.free_streams_);
    copier.free_streams_ -= taken_;
  }
  ~Turn() {
    if (taken_ == 0) return;
    const std::scoped_lock lock(copier_->mutex_);
    copier_->free_streams_ += taken_;
    copier_->stream_freed_.notify_all();
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  [[nodiscard]] std::size_t streams() const { return taken_; }

 private:
  Copier* copier_;
  std::size_t taken_ = 0;
};

void Copier::copy(const SourceFile& source, const Location& to, StagedOptions options,
                  std::string_view trailer) {
  options.create.permissions = source.permissions();
  const std::unique_ptr<Writer> writer = create_staged(*to.store, to.path, options);
  const Turn turn(*this, source,
                  writer->can_write_at() ? std::min(part_count(source), max_streams_per_file) : 1);
  if (turn.streams() > 1) {
    copy_parts(source, *writer, turn.streams());
    if (!trailer.empty()) writer->write_at(source.size(), trailer);
  } else {
    stream(source, *writer);
    if (!trailer.empty()) writer->write(trailer);
  }
  source.check_unchanged();
  writer->commit();
}

void Copier::append(const SourceFile& source, Writer& writer) {
  const Turn turn(*this, source, 1);
  stream(source, writer);
  source.check_unchanged();
  // The writer's buffers count against the turn.
  if (turn.streams() > 0) writer.flush();
}

void Copier::stream(const SourceFile& source, Writer& writer) const {
  source.reader().stream(0, source.size(), [&](std::string_view bytes) {
    writer.write(bytes);
    if (on_bytes_) on_bytes_(bytes.size());
  });
}

void Copier::copy_parts(const SourceFile& source, Writer& writer, std::size_t streams) const {
  const std::uint64_t part_size = source.reader().part_size();
  std::atomic<std::uint64_t> next_part = 0;
  const auto copy_remaining_parts = [&] {
    for (std::uint64_t at = 0; (at = next_part.fetch_add(part_size)) < source.size();) {
      source.reader().stream(at, std::min(part_size, source.size() - at),
                             [&](std::string_view bytes) {
                               writer.write_at(at, bytes);
                               at += bytes.size();
                               if (on_bytes_) on_bytes_(bytes.size());
                             });
    }
  };

  WorkerPool pool(streams);
  std::vector<Future<void>> running;
  running.reserve(streams);
  for (std::size_t i = 0; i < streams; ++i) {
    running.push_back(pool.submit([&] {
      const Result<void> copied = attempt(copy_remaining_parts);
      if (!copied) pool.cancel();
      unwrap(copied);
    }));
  }
  // One stream's failure cancels the others, and is the error to give.
  bool cancelled = false;
  for (Future<void>& part : running) {
    const Result<void> copied = part.result();
    cancelled |= !copied;
    if (!failed_with(copied, ErrorCode::cancelled)) unwrap(copied);
  }
  if (cancelled) throw_cancelled();
}

}  // namespace howdah
