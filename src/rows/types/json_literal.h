#pragma once

#include <string_view>

#include "rows/column_type.h"

namespace howdah::rows {

/// Whether JSON has this value without quotes, just as it is: a number or a boolean by its type,
/// and by its text too, which NaN or 007 is not.
inline bool is_json_literal(Type type, std::string_view text) {
  if (type == Type::boolean) return text == "true" || text == "false";
  if (type < Type::int8 || type > Type::decimal) return false;
  const auto take = [&](char character) {
    const bool is_next = text.starts_with(character);
    if (is_next) text.remove_prefix(1);
    return is_next;
  };
  const auto take_digits = [&] {
    const std::size_t size = text.size();
    while (!text.empty() && text.front() >= '0' && text.front() <= '9') text.remove_prefix(1);
    return text.size() < size;
  };
  take('-');
  if (!take('0') && !take_digits()) return false;
  if (take('.') && !take_digits()) return false;
  if (!take('e') && !take('E')) return text.empty();
  if (!take('-')) take('+');
  return take_digits() && text.empty();
}

}  // namespace howdah::rows
