#include "rows/table_reader.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "rows/file_text.h"
#include "rows/text/delimiter_check.h"
#include "rows/text/parser.h"
#include "rows/text/text_lot.h"

namespace howdah::rows {
namespace {

void skip_lines(Lookahead& text, std::uint64_t count) {
  while (count > 0) {
    const std::string_view ahead = text.peek(4096);
    if (ahead.empty()) return;
    const std::size_t end = std::min(ahead.find_first_of("\r\n"), ahead.size());
    text.skip(end);
    if (end == ahead.size()) continue;
    text.skip(after_line_end(text.peek(2), 0));
    --count;
  }
}

void check_syntax(Lookahead& text, const std::string& name, const ReadOptions& options) {
  if (options.delimiter_check == DelimiterCheck::none) return;
  const Syntax syntax = options.layout.syntax;
  if (syntax == Syntax::quoted) {
    check_delimiter(text, name, options.delimiter_check == DelimiterCheck::user);
  }
  if (syntax == Syntax::escaped && (options.header || options.columns.empty())) {
    check_tsv(text, name, options.header);
  }
  if (syntax == Syntax::json && options.columns.empty()) check_json_lines(text, name);
}

}  // namespace

TableReader::TableReader(NextFile files, ReadOptions options)
    : files_(std::move(files)),
      options_(std::move(options)),
      columns_{.count = options_.columns.size(), .names = options_.columns} {
  if (Chunk chunk; read(chunk)) first_chunk_ = std::move(chunk);
  if (options_.header || options_.layout.syntax == Syntax::json) leading_blanks_ = 0;
  if (columns_.count == 0 && leading_blanks_ > 0) columns_.count = 1;
  if (columns_.count != 1) leading_blanks_ = 0;
}

std::unique_ptr<Lot> TableReader::next(std::unique_ptr<Lot> used) {
  if (!used) used = std::make_unique<TextLot>(options_.layout, columns_, options_.utf8_advice);
  Chunk& chunk = dynamic_cast<TextLot&>(*used).chunk();
  chunk.bytes.recycle();
  return next(chunk) ? std::move(used) : nullptr;
}

bool TableReader::next(Chunk& chunk) {
  if (leading_blanks_ > 0) {
    const std::size_t count = std::min<std::uint64_t>(leading_blanks_, default_chunk_size);
    leading_blanks_ -= count;
    chunk = {.bytes = Buffer(std::string(count, '\n')), .file = first_file_, .lines = count};
    return true;
  }
  if (!first_chunk_) return read(chunk);
  chunk = *std::exchange(first_chunk_, std::nullopt);
  return true;
}

bool TableReader::read(Chunk& chunk) {
  while (true) {
    if (!chunker_ || !chunker_->next(chunk, options_.chunk_size)) {
      if (!open_next_file()) return false;
      continue;
    }
    chunk.position += earlier_files_size_;
    if (awaits_first_row_) take_first_row(chunk);
    if (!chunk.text().empty()) return true;
  }
}

bool TableReader::open_next_file() {
  if (chunker_) earlier_files_size_ += chunker_->position();
  chunker_.reset();
  std::optional<InputFile> file = files_();
  if (!file) return false;
  auto text = std::move(file->text);
  if (!text) text = open_file_text(std::move(file->bytes), file->name, options_);
  skip_lines(*text, options_.skip_lines);
  if (is_blank()) check_syntax(*text, file->name, options_);
  if (is_blank() && options_.expects_bad_rows && !options_.header) {
    usual_row_ = find_usual_row(*text, options_.layout, columns_.count);
  }
  chunker_.emplace(std::move(text), file->name, options_.layout, options_.skip_lines + 1);
  awaits_first_row_ = is_blank() || options_.header;
  return true;
}

void TableReader::take_first_row(Chunk& chunk) {
  const std::string_view blank = options_.layout.syntax == Syntax::json ? "\r\n \t" : "\r\n";
  chunk.begin = std::min(chunk.text().find_first_not_of(blank), chunk.text().size());
  if (is_blank()) leading_blanks_ += count_lines(chunk.bytes.view().substr(0, chunk.begin));
  if (chunk.text().empty()) return;
  awaits_first_row_ = false;
  try {
    const FirstRow row = usual_row_ ? *usual_row_ : parse_first_row(options_.layout, chunk.text());
    if (is_blank()) {
      learn_columns(row.fields, options_.header || row.has_keys);
      first_file_ = chunk.file;
      if (options_.header) first_header_ = row.fields;
    } else if (row.fields != first_header_) {
      throw BadRow(
          0, fmt::format("the header is '{}', but in {} it is '{}'", fmt::join(row.fields, ","),
                         first_file_, fmt::join(first_header_, ",")));
    }
    if (options_.header) chunk.begin += row.length;
  } catch (const BadRow& bad) {
    throw chunk.locate(bad);
  }
}

void TableReader::learn_columns(const std::vector<std::string>& fields, bool are_names) {
  const auto is_empty = [](const std::string& field) { return field.empty(); };
  if (options_.header && fields.size() > 2 && !fields.front().empty() &&
      std::all_of(fields.begin() + 1, fields.end(), is_empty)) {
    throw BadRow(0, "this is a title, not a header; pass over it with `load --skip-lines`");
  }
  if (!options_.columns.empty()) {
    // A JSON object may leave keys out.
    if (fields.size() == columns_.count || (are_names && !options_.header)) return;
    throw BadRow(0, fmt::format("the row has {} fields, but --columns names {}", fields.size(),
                                columns_.count));
  }
  if (!fields.empty() && fields.size() <= 2 && fields.front() == "sep=") {
    throw BadRow(0, "this is Excel's sep= line; pass over it with `load --skip-lines 1`");
  }
  if (fields.empty()) throw BadRow(0, "the first row has no columns; name them with --columns");
  if (options_.header && fields.size() > 1 && fields.back().empty()) {
    throw BadRow(0,
                 "the header ends with an empty name; name the columns with --columns, or if this "
                 "is a title, pass over it with `load --skip-lines`");
  }
  columns_.count = fields.size();
  if (are_names) columns_.names = fields;
}

}  // namespace howdah::rows
