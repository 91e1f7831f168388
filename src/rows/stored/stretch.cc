#include "rows/stored/stretch.h"

#include <algorithm>

#include "rows/bytes/file_kind.h"
#include "rows/stored/formats.h"

namespace howdah::rows {
namespace {

bool follows_line_end(const FileRange& stretch) {
  char before = '\n';
  if (stretch.offset > 0) stretch.file->read(stretch.offset - 1, {&before, 1});
  return before == '\n';
}

}  // namespace

std::uint64_t end_of_whole_lines(Reader& file, std::uint64_t from, std::uint64_t size,
                                 std::string_view line_ends) {
  constexpr std::uint64_t piece_size = 16384;
  for (std::string piece; size > from; size -= piece.size()) {
    piece.resize(std::min(piece_size, size - from));
    file.read(size - piece.size(), piece);
    if (const std::size_t end = piece.find_last_of(line_ends); end != std::string::npos)
      return size - piece.size() + end + 1;
  }
  return from;
}

std::unique_ptr<Lookahead> open_stretch(const FileRange& stretch, std::string_view start,
                                        const ReadOptions& options) {
  const std::string_view head = start.substr(0, sniffed_size);
  if (stretch.end() > stretch.file->size() ||
      codec_of(stretch.name, head, options.codec.get()) != nullptr ||
      open_records(stretch, head, options) || !follows_line_end(stretch)) {
    fail(ErrorCode::changed,
         "{}: it has changed, and not just by whole lines of plain text at its end; leave it out "
         "with --glob, or remove its line from the state file to read it all again",
         stretch.name);
  }
  std::string header;
  if (options.header && stretch.offset > 0) header = start.substr(0, start.find('\n') + 1);
  auto text = make_source([header = std::move(header), rest = stream_from(stretch, stretch.offset),
                           left = stretch.length](std::span<char> buffer) mutable -> std::size_t {
    if (const std::size_t given = header.copy(buffer.data(), buffer.size())) {
      header.erase(0, given);
      return given;
    }
    const std::size_t got =
        left == 0 ? 0 : rest->read(buffer.first(std::min<std::uint64_t>(left, buffer.size())));
    left -= got;
    return got;
  });
  return open_text(std::move(text), stretch.name, options.encoding);
}

}  // namespace howdah::rows
