#include "rows/bytes/binary_input.h"

#include <algorithm>

#include "base/cancel.h"
#include "base/error.h"

namespace howdah::rows {

std::string_view BinaryInput::peek(std::size_t count) {
  constexpr std::size_t least_read = std::size_t{96} << 10;
  const std::string_view held = file_.peek(0);
  if (held.size() >= count) return held;
  throw_if_cancelled();
  return file_.peek(std::max(count, least_read));
}

std::string_view BinaryInput::take(std::size_t count) {
  const std::string_view ahead = peek(count);
  if (ahead.size() < count) cut_short();
  skip(count);
  return ahead.substr(0, count);
}

void BinaryInput::expect_start(std::string_view magic) {
  if (magic.starts_with(peek(magic.size()).substr(0, magic.size()))) return;
  if (position_ > 0) {
    fail(ErrorCode::corrupt, "{}: other bytes follow the end of the {} data", name_, format_);
  }
  fail(ErrorCode::corrupt, "{}: it is named as {} but is not; rename it if it is plain text", name_,
       format_);
}

void BinaryInput::cut_short() const {
  fail(ErrorCode::corrupt, "{}: the {} data is cut short", name_, format_);
}

void BinaryInput::damaged(std::string_view cause) const {
  fail(ErrorCode::corrupt, "{}: the {} data is damaged ({})", name_, format_, cause);
}

std::size_t PieceSource::read(std::span<char> buffer) {
  if (piece_.empty()) piece_ = next_piece();
  const std::size_t got = piece_.copy(buffer.data(), buffer.size());
  piece_.remove_prefix(got);
  return got;
}

std::size_t StreamSource::read(std::span<char> buffer) {
  buffer = buffer.first(std::min<std::size_t>(buffer.size(), 1U << 30));
  while (true) {
    if (!in_stream_) {
      if (input_.at_end()) {
        if (more_follows_) input_.cut_short();
        return 0;
      }
      more_follows_ = begin_stream();
    }
    const std::string_view from = input_.peek(1);
    const Step done = step(from, buffer);
    input_.skip(done.taken);
    in_stream_ = !done.ends_stream;
    if (done.made > 0) return done.made;
    if (in_stream_ && done.taken == 0) input_.cut_short();
  }
}

}  // namespace howdah::rows
