#include "rows/text/chunker.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "rows/text/scanner.h"

namespace howdah::rows {

std::size_t count_lines(std::string_view text) {
  std::size_t count = 0;
  char last = 0;
  for (const char byte : text) {
    if (byte == '\r' || (byte == '\n' && last != '\r')) ++count;
    last = byte;
  }
  return count;
}

Error Chunk::locate(const BadRow& bad) const {
  const std::uint64_t line = first_line + count_lines(bytes.view().substr(0, begin + bad.offset()));
  return bad.about(fmt::format("{}, line {}", file, true_line(line)));
}

void Chunker::read(Buffer& bytes, std::size_t count) {
  char* const start = bytes.room(count);
  std::size_t got = text_->read({start, count});
  ended_ = got == 0;
  if (std::exchange(awaits_lf_, false) && got > 0 && *start == '\n') {
    std::memmove(start, start + 1, --got);
    ++position_;
  }
  bytes.grow(got);
}

bool Chunker::next(Chunk& chunk, std::size_t size) {
  Buffer& bytes = chunk.bytes;
  bytes.recycle();
  bytes.append(rest_.view());
  rest_.recycle();
  chunk.begin = 0;
  chunk.file = file_;
  chunk.first_line = line_;
  chunk.position = position_;

  Scanner scanner(layout_);
  std::size_t lines = scanner.find_lines(bytes.view(), 0).count;
  std::size_t end = 0;
  while (!ended_ && (end == 0 || bytes.size() < size)) {
    const std::size_t scanned = bytes.size();
    if (scanned >= max_row_bytes) {
      throw chunk.locate({0,
                          fmt::format("the row is longer than {}{}", human_size(max_row_bytes),
                                      scanner.in_quotes() ? "; is a quote not closed?" : ""),
                          ErrorCode::limit});
    }
    read(bytes, std::min(scanned < size ? size - scanned : size, max_row_bytes - scanned));
    const Scanner::Lines found = scanner.find_lines(bytes.view(), scanned);
    lines += found.count;
    end = std::max(end, found.last_row_end);
  }
  if (bytes.size() == 0) return false;

  if (ended_) {
    position_ += bytes.size();
    if (!bytes.view().ends_with('\n') && !bytes.view().ends_with('\r')) bytes.append("\n");
    chunk.lines = lines + 1;
    return true;
  }
  rest_.append(bytes.view().substr(end));
  bytes.truncate(end);
  awaits_lf_ = rest_.size() == 0 && bytes.view().ends_with('\r');
  chunk.lines = lines - count_lines(rest_.view());
  line_ += chunk.lines;
  position_ += end;
  return true;
}

}  // namespace howdah::rows
