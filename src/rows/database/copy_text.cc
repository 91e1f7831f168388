#include "rows/database/copy_text.h"

#include <algorithm>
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
                          const std::function<void(std::span<const Value>)>& take,
                          const std::function<std::size_t(std::span<const Value>)>& take_many) {
  throw_if_cancelled();
  parse_rows(copy_layout(), {.count = width}, text, all_rows, [&](const Batch& batch) {
    for (std::span<const Value> rest = batch.values; !rest.empty();) {
      const std::size_t many = take_many ? take_many(rest) : 0;
      const std::size_t count = std::max<std::size_t>(many, 1);
      const std::span<const Value> row = std::exchange(rest, rest.subspan(count * width));
      rows_ += count;
      if (many > 0) continue;
      const Result<void> taken = attempt([&] { take(row.first(width)); });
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
