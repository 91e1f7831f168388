#include "rows/stored/sequence_range.h"

#include "rows/sequence/rows.h"

namespace howdah::rows {
namespace {

std::unique_ptr<sequence::RecordReader> read_records(const FileRange& range) {
  const auto input_from = [&](const FileRange& ahead) {
    return BinaryInput(stream_from(ahead, ahead.offset), range.name, sequence::format_name,
                       ahead.offset);
  };
  const bool is_first = range.offset == 0;
  BinaryInput start = input_from(is_first ? range : FileRange{range.file, range.name});
  sequence::Header header = sequence::read_header(start);
  return std::make_unique<sequence::RecordReader>(std::move(header),
                                                  is_first ? std::move(start) : input_from(range),
                                                  range.offset, range.end());
}

}  // namespace

std::unique_ptr<RowSource> open_sequence_range(const FileRange& range, ReadOptions options) {
  std::optional<InputFile> file{{.name = range.name,
                                 .text = std::make_unique<Lookahead>(sequence_text(
                                     read_records(range), range.name, options.layout))}};
  // The caller lays these names over the file's own, once it has compared those.
  options.columns.clear();
  if (range.offset > 0) {
    file->name += fmt::format(" from byte {}", range.offset);
    options.header = false;
    options.delimiter_check = DelimiterCheck::none;
  }
  return std::make_unique<TableReader>(
      [file = std::move(file)]() mutable { return std::exchange(file, std::nullopt); },
      std::move(options));
}

}  // namespace howdah::rows
