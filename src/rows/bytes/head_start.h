#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

#include "base/worker_pool.h"
#include "rows/bytes/source.h"

namespace howdah::rows {

/// How many sources are worth a head start at once.
inline std::size_t head_start_threads() {
  static const std::size_t threads = std::min<std::size_t>(available_cores(), 8);
  return threads;
}

/// A source whose first bytes, usually all, may be made on another thread before its turn comes.
/// The rest is made as it is read, so memory is bounded however far the source expands.
class HeadStart {
 public:
  HeadStart() = default;
  explicit HeadStart(std::unique_ptr<Source> source)
      : source_(std::make_shared<Lookahead>(std::move(source))) {}

  void start(WorkerPool& pool) {
    started_ = pool.submit([source = source_] { source->peek(head_bytes); });
  }

  /// Call once. Throws what making the first bytes threw.
  std::shared_ptr<Source> take() {
    if (started_.valid()) started_.get();
    source_->peek(head_bytes);
    return std::move(source_);
  }

 private:
  static constexpr std::size_t head_bytes = std::size_t{1280} << 10;

  std::shared_ptr<Lookahead> source_;
  Future<void> started_;
};

/// A part of a file that decodes without the others.
struct StoredPart {
  /// Null after the last.
  std::unique_ptr<Source> content;
  /// What it holds until then.
  std::size_t size = 0;
};
using NextPart = std::move_only_function<StoredPart()>;

/// The contents of the parts in order, of which the next few get a head start. An error waits for
/// its turn, behind the bytes before it. `next_part` outlives the parts.
std::unique_ptr<Source> join_parts(NextPart next_part);

}  // namespace howdah::rows
