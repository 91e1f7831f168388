#include "rows/database/copy_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"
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
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = "\\x";
  text.reserve(2 + (2 * bytes.size()));
  for (const char byte : bytes) {
    text += digits[static_cast<unsigned char>(byte) / 16];
    text += digits[static_cast<unsigned char>(byte) % 16];
  }
  return text;
}

std::string binary_value(std::string_view text) {
  if (!text.starts_with("\\x") || text.size() % 2 != 0) return std::string(text);
  std::string bytes;
  for (const char* pair = text.data() + 2; pair != text.data() + text.size(); pair += 2) {
    unsigned char byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return std::string(text);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

template <class Float>
std::string float_text(Float number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  return fmt::to_string(number);
}
template std::string float_text(float);
template std::string float_text(double);

std::optional<bool> boolean_value(std::string_view text) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"false", "true", "f", "t", "0", "1", "no", "yes", "n", "y", "off", "on"});
  const auto* const word = std::ranges::find(words, to_lower(text));
  return word != words.end() ? std::optional((word - words.begin()) % 2 == 1) : std::nullopt;
}

}  // namespace howdah::rows::database
