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
  class Content final : public Source {
   public:
    Content(std::unique_ptr<Source> source, Buffer head)
        : source_(std::move(source)), head_(std::move(head)) {}

    /// Does nothing the second time.
    void make_head();
    std::size_t read(std::span<char> buffer) override;
    /// Once all has been read. Fresh memory costs about as much as a quick codec does.
    Buffer spare() { return std::move(head_); }

   private:
    std::unique_ptr<Source> source_;
    Buffer head_;
    bool has_head_ = false;
    bool ended_ = false;
    std::size_t given_ = 0;
  };

  HeadStart() = default;
  explicit HeadStart(std::unique_ptr<Source> source, Buffer spare = {})
      : content_(std::make_shared<Content>(std::move(source), std::move(spare))) {}

  void start(WorkerPool& pool) {
    started_ = pool.submit([content = content_] { content->make_head(); });
  }

  /// Call once. Throws what making the first bytes threw.
  std::shared_ptr<Content> take() {
    if (started_.valid()) started_.get();
    content_->make_head();
    return std::move(content_);
  }

 private:
  std::shared_ptr<Content> content_;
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
