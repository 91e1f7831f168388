#include "ops/copy/copier.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/worker_pool.h"
#include "base/workload.h"

namespace howdah {
namespace {

/// A file up to this size holds little memory, and needs no turn.
constexpr std::uint64_t small_file_size = std::uint64_t{2} << 20U;
constexpr std::uint64_t max_streams_per_file = 4;

/// One, if the size of a part is zero.
std::uint64_t part_count(const SourceFile& source, std::uint64_t part_size) {
  return part_size == 0 ? 1 : (source.size() + part_size - 1) / part_size;
}

/// Runs `work(0)` up to `work(count - 1)` at once. One failure cancels the others, and is thrown.
void side_by_side(std::size_t count, const std::function<void(std::size_t)>& work) {
  WorkerPool pool(count);
  std::vector<Future<void>> running;
  running.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    running.push_back(pool.submit([&, index] {
      const Result<void> done = attempt([&] { work(index); });
      if (!done) pool.cancel();
      unwrap(done);
    }));
  }
  bool cancelled = false;
  for (Future<void>& one : running) {
    const Result<void> done = one.result();
    cancelled |= !done;
    if (!failed_with(done, ErrorCode::cancelled)) unwrap(done);
  }
  if (cancelled) throw_cancelled();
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
  copy_as(source, to, options, trailer);
}

void Copier::copy_as(const SourceFile& source, const Location& to, const StagedOptions& options,
                     std::string_view trailer) {
  bool joins = false;
  const auto write = [&](bool may_join) {
    const std::unique_ptr<Writer> writer = create_staged(*to.store, to.path, options);
    const std::uint64_t parts = writer->can_write_at()
                                    ? part_count(source, source.reader().part_size())
                                : may_join ? part_count(source, writer->part_unit())
                                           : 1;
    const Turn turn(*this, source, std::min(parts, max_streams_per_file));
    joins = turn.streams() > 1 && !writer->can_write_at();
    if (joins) {
      copy_and_join(source, *writer, turn.streams(), trailer);
    } else if (turn.streams() > 1) {
      copy_in_place(source, *writer, turn.streams());
      if (!trailer.empty()) writer->write_at(source.size(), trailer);
    } else {
      stream(source, 0, source.size(), *writer);
      if (!trailer.empty()) writer->write(trailer);
    }
    source.check_unchanged();
    writer->commit();
  };
  Result<void> written = attempt([&] { write(true); });
  // Parts need more of a quota than one file does, and a store may refuse to join them.
  if (joins &&
      (failed_with(written, ErrorCode::no_space) || failed_with(written, ErrorCode::unsupported))) {
    return write(false);
  }
  unwrap(std::move(written));
}

std::unique_ptr<Writer> Copier::stage(const SourceFile& source, const Location& to,
                                      const StagedOptions& options) const {
  std::unique_ptr<Writer> writer = create_staged(*to.store, to.path, options);
  stream(source, 0, source.size(), *writer);
  source.check_unchanged();
  writer->flush();
  return writer;
}

void Copier::append(const SourceFile& source, Writer& writer) {
  const Turn turn(*this, source, 1);
  stream(source, 0, source.size(), writer);
  source.check_unchanged();
  // The writer's buffers count against the turn.
  if (turn.streams() > 0) writer.flush();
}

void Copier::stream(const SourceFile& source, std::uint64_t from, std::uint64_t to,
                    Writer& writer) const {
  source.reader().stream(from, to - from, [&](std::string_view bytes) {
    writer.write(bytes);
    workload.bytes.advance(bytes.size());
    if (on_bytes_) on_bytes_(bytes.size());
  });
}

void Copier::copy_in_place(const SourceFile& source, Writer& writer, std::size_t streams) const {
  const std::uint64_t part_size = source.reader().part_size();
  std::atomic<std::uint64_t> next_part = 0;
  side_by_side(streams, [&](std::size_t) {
    for (std::uint64_t at = 0; (at = next_part.fetch_add(part_size)) < source.size();) {
      source.reader().stream(at, std::min(part_size, source.size() - at),
                             [&](std::string_view bytes) {
                               writer.write_at(at, bytes);
                               at += bytes.size();
                               workload.bytes.advance(bytes.size());
                               if (on_bytes_) on_bytes_(bytes.size());
                             });
    }
  });
}

void Copier::copy_and_join(const SourceFile& source, Writer& writer, std::size_t streams,
                           std::string_view trailer) const {
  const std::uint64_t unit = writer.part_unit();
  const auto start_of = [&, units = part_count(source, unit)](std::size_t part) {
    return std::min(units * part / streams * unit, source.size());
  };
  side_by_side(streams, [&](std::size_t part) {
    const auto fill = [&](Writer& out) {
      stream(source, start_of(part), start_of(part + 1), out);
      if (part + 1 == streams) out.write(trailer);
    };
    part == 0 ? fill(writer) : writer.write_part(part, fill);
  });
}

}  // namespace howdah
