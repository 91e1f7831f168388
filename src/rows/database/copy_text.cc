#include "rows/database/copy_text.h"

#include <utility>

#include "rows/text/parser.h"

namespace howdah::rows::database {

const Layout& copy_layout() {
  static const Layout layout{.syntax = Syntax::escaped, .delimiter = '\t', .null_text = "\\N"};
  return layout;
}

void RowWriter::add(const std::optional<Scalar>& value) {
  if (value) bytes_.append(value->text);
  // Where the bytes are is known only once they have stopped growing.
  values_.push_back({.data = value ? "" : nullptr, .size = value ? value->text.size() : 0});
}

void RowWriter::end_row(Buffer& text) {
  const char* next = bytes_.data();
  for (Value& value : values_) {
    if (!value.is_null()) value.data = std::exchange(next, next + value.size);
  }
  const std::uint32_t offset = 0;
  formatter_.append({.values = values_, .offsets = {&offset, 1}, .bytes = bytes_.size()}, text);
  values_.clear();
  bytes_.recycle();
}

void RowCounter::for_each(std::string_view text, std::size_t width,
                          const std::function<void(std::span<const Value>)>& take) {
  throw_if_cancelled();
  parse_rows(copy_layout(), {.count = width}, text, all_rows, [&](const Batch& batch) {
    for (std::size_t at = 0; at < batch.values.size(); at += width) {
      ++rows_;
      const Result<void> taken = attempt([&] { take(batch.values.subspan(at, width)); });
      if (failed_with(taken, ErrorCode::bad_input)) refused_ = rows_;
      unwrap(taken);
    }
  });
}

std::string binary_text(std::string_view bytes) {
  std::string text = "\\x" + std::string(2 * bytes.size(), '0');
  write_hex(bytes, text.data() + 2);
  return text;
}

std::string binary_value(std::string_view text) {
  std::string bytes(text.size() / 2, 0);
  const std::optional<std::size_t> size = parse_binary(text, bytes.data());
  return size ? std::move(bytes).substr(0, *size) : std::string(text);
}

}  // namespace howdah::rows::database
