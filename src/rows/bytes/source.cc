#include "rows/bytes/source.h"

#include <cstring>

namespace howdah::rows {
namespace {

using ReadFunction = std::move_only_function<std::size_t(std::span<char>)>;

class FunctionSource final : public Source {
 public:
  explicit FunctionSource(ReadFunction read) : read_(std::move(read)) {}
  std::size_t read(std::span<char> buffer) override { return read_(buffer); }

 private:
  ReadFunction read_;
};

}  // namespace

std::unique_ptr<Source> make_source(ReadFunction read) {
  return std::make_unique<FunctionSource>(std::move(read));
}

std::string_view Lookahead::peek(std::size_t count) {
  const std::string_view left = held_.view().substr(taken_);
  if (left.size() >= count || ended_) return left;
  if (!left.empty()) std::memmove(held_.data(), left.data(), left.size());
  held_.truncate(left.size());
  taken_ = 0;
  while (held_.size() < count && !ended_) {
    const std::size_t got = source_->read({held_.room(count), count});
    held_.grow(got);
    ended_ = got == 0;
  }
  return held_.view();
}

std::size_t Lookahead::read(std::span<char> buffer) {
  std::size_t got = held_.view().copy(buffer.data(), buffer.size(), taken_);
  taken_ += got;
  if (got == 0 && !ended_) {
    got = source_->read(buffer);
    ended_ = got == 0;
  }
  return got;
}

}  // namespace howdah::rows
