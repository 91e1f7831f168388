#include "rows/bytes/head_start.h"

#include <deque>
#include <utility>

#include "base/error.h"

namespace howdah::rows {
namespace {

class JoinedParts final : public Source {
 public:
  explicit JoinedParts(NextPart next_part) : next_part_(std::move(next_part)) {}

  std::size_t read(std::span<char> buffer) override {
    while (current_ || take_next()) {
      const std::size_t got = current_->read(buffer);
      given_ += got;
      if (got > 0) return got;
      spare_ = std::exchange(current_, nullptr)->spare();
    }
    return 0;
  }

 private:
  struct Waiting {
    HeadStart content;
    std::size_t stored_size;
  };

  bool take_next() {
    // A head start gains little on so large a part, and may hold a long row whole.
    constexpr std::size_t large_part = std::size_t{8} << 20;
    if (std::exchange(given_, 0) > large_part) window_ = 0;
    look_ahead();
    if (waiting_.empty()) {
      unwrap(outcome_);
      return false;
    }
    current_ = waiting_.front().content.take();
    stored_size_ -= waiting_.front().stored_size;
    waiting_.pop_front();
    return true;
  }

  void look_ahead() {
    constexpr std::size_t max_stored = std::size_t{16} << 20;
    window_ = std::min(window_ + 1, 2 * head_start_threads());
    while (!ended_ && waiting_.size() < window_ && stored_size_ < max_stored) {
      StoredPart part;
      outcome_ = attempt([&] { part = next_part_(); });
      ended_ = !part.content;
      if (ended_) return;
      stored_size_ += part.size;
      waiting_.push_back({.content = HeadStart(std::move(part.content), std::move(spare_)),
                          .stored_size = part.size});
      if (waiting_.size() > 1) waiting_.back().content.start(pool_);
    }
  }

  NextPart next_part_;
  bool ended_ = false;
  Result<void> outcome_;
  std::deque<Waiting> waiting_;
  /// It grows with what has been read, so a file that is only opened holds little.
  std::size_t window_ = 0;
  /// By the current part.
  std::size_t given_ = 0;
  std::size_t stored_size_ = 0;
  std::shared_ptr<HeadStart::Content> current_;
  Buffer spare_;
  WorkerPool pool_{head_start_threads()};
};

}  // namespace

void HeadStart::Content::make_head() {
  constexpr std::size_t head_bytes = std::size_t{1280} << 10;
  if (has_head_) return;
  head_.truncate(0);
  head_.room(head_bytes);
  while (!ended_ && head_.size() < head_bytes) {
    const std::size_t got = source_->read({head_.data() + head_.size(), head_bytes - head_.size()});
    head_.grow(got);
    ended_ = got == 0;
  }
  has_head_ = true;
}

std::size_t HeadStart::Content::read(std::span<char> buffer) {
  const std::size_t got = head_.view().copy(buffer.data(), buffer.size(), given_);
  given_ += got;
  return got > 0 || ended_ ? got : source_->read(buffer);
}

std::unique_ptr<Source> join_parts(NextPart next_part) {
  return std::make_unique<JoinedParts>(std::move(next_part));
}

}  // namespace howdah::rows
