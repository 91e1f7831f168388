#include "rows/text/formatter.h"

#include "base/json.h"
#include "base/text.h"
#include "rows/text/field_writers.h"

namespace howdah::rows {
namespace {

[[noreturn]] void refuse_long_row(std::size_t offset) {
  throw BadRow(offset,
               fmt::format("once written, the row is longer than {}", human_size(max_row_bytes)),
               ErrorCode::limit);
}

}  // namespace

Formatter::Formatter(Layout layout, Columns columns)
    : layout_(std::move(layout)),
      columns_(std::move(columns)),
      null_text_(layout_.null_text),
      forms_(layout_.syntax, columns_, TypeForms::Direction::write),
      row_overhead_(2 + (columns_.count * (4 + null_text_.size()))) {
  if (layout_.syntax != Syntax::json) return;
  const bool named = !columns_.names.empty();
  for (std::size_t column = 0; column < columns_.count; ++column) {
    std::string prefix(1, column > 0 ? ',' : named ? '{' : '[');
    if (named) {
      append_json_string(prefix, columns_.names[column]);
      prefix += ':';
    }
    prefixes_.emplace_back(prefix);
    row_overhead_ += prefix.size();
  }
}

void Formatter::append(const Batch& batch, Buffer& out) const {
  if (forms_.is_idle()) return append_as_is(batch, out);
  forms_.rewrite(batch, [&](const Batch& rewritten) { append_as_is(rewritten, out); });
}

void Formatter::append_as_is(const Batch& batch, Buffer& out) const {
  fields::Refusal refusal;
  const auto append_rows = [&]<class Fields>(Fields writer) {
    char* const start =
        out.room((Fields::max_growth * batch.bytes) + (batch.offsets.size() * row_overhead_));
    char* next = start;
    const std::size_t width = columns_.count;
    const Value* row = batch.values.data();
    for (const std::uint32_t offset : batch.offsets) {
      char* const end = writer.write({row, width}, next);
      if (end == nullptr) {
        throw BadRow(offset, about_value(columns_, refusal.value - row, refusal.cause));
      }
      if (static_cast<std::size_t>(end - next) > max_row_bytes) refuse_long_row(offset);
      next = end;
      row += width;
    }
    out.grow(next - start);
  };
  const std::string_view null_text = null_text_.view();
  switch (layout_.syntax) {
    case Syntax::quoted:
      return append_rows(fields::QuotedFields(layout_.delimiter, null_text));
    case Syntax::escaped:
      return append_rows(fields::EscapedFields(layout_.delimiter, null_text, refusal));
    case Syntax::hive:
    case Syntax::sqoop1:
      return append_rows(fields::PlainFields(layout_.delimiter, null_text, refusal));
    case Syntax::sqoop2:
      return append_rows(fields::Sqoop2Fields(layout_.delimiter, null_text, columns_.types));
    case Syntax::json:
      return append_rows(fields::JsonFields(prefixes_, columns_.types));
  }
}

void Formatter::append_header(Buffer& out) const {
  const std::vector<Buffer> names(columns_.names.begin(), columns_.names.end());
  std::vector<Value> values;
  std::size_t bytes = 0;
  for (const Buffer& name : names) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it.
    values.push_back({.data = name.view().data(), .size = name.size()});
    bytes += name.size();
  }
  const std::uint32_t offset = 0;
  append_as_is({.values = values, .offsets = {&offset, 1}, .bytes = bytes}, out);
}

}  // namespace howdah::rows
