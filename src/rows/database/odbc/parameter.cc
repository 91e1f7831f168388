#include "rows/database/odbc/parameter.h"

#include <algorithm>

#include "rows/database/copy_text.h"
#include "rows/database/odbc/api.h"

namespace howdah::rows::database::odbc {
namespace {

/// As what a parameter is sent. ODBC's own time has no fraction and its timestamp no zone, so
/// those go as text.
SQLSMALLINT kind_of(Type type, std::size_t size) {
  constexpr std::size_t longest_short = 4000;
  switch (type) {
    case Type::boolean:
      return SQL_BIT;
    case Type::int8:
    case Type::int16:
    case Type::int32:
    case Type::int64:
      return SQL_BIGINT;
    case Type::decimal:
      return SQL_DECIMAL;
    case Type::date:
      return SQL_TYPE_DATE;
    case Type::timestamp:
      return SQL_TYPE_TIMESTAMP;
    case Type::binary:
      return size > longest_short ? SQL_LONGVARBINARY : SQL_VARBINARY;
    default:
      return size > longest_short ? SQL_WLONGVARCHAR : SQL_WVARCHAR;
  }
}

/// The bytes that the driver gets: UTF-16, unless they are binary or a bit.
std::string bytes_of(std::string_view text, Type type) {
  if (type == Type::binary) return binary_value(text);
  if (type == Type::boolean) {
    const std::optional<bool> truth = parse_boolean(text);
    if (!truth) fail(ErrorCode::bad_input, "'{}' is not a boolean", text);
    return *truth ? "\1" : std::string(1, '\0');
  }
  // Drivers cut a text there.
  if (text.contains('\0')) fail(ErrorCode::bad_input, "a text holds a NUL");
  const std::u16string units = widen(text);
  return {reinterpret_cast<const char*>(units.data()), 2 * units.size()};
}

}  // namespace

void Parameter::bind(const Handle& statement, std::size_t index,
                     std::span<const ParameterText> texts, Type type) {
  const bool is_binary = type == Type::binary;
  const bool has_digits = type == Type::decimal || type == Type::timestamp;
  std::vector<std::string> values;
  values.reserve(texts.size());
  lengths_.clear();
  std::size_t longest = 0;
  // The most before a point, and after one.
  std::size_t places = 0;
  std::size_t digits = 0;
  for (const ParameterText& text : texts) {
    values.push_back(text ? bytes_of(*text, type) : "");
    lengths_.push_back(text ? static_cast<SQLLEN>(values.back().size()) : SQL_NULL_DATA);
    longest = std::max(longest, values.back().size());
    if (!text || !has_digits) continue;
    const std::size_t point = std::min(text->find('.'), text->size());
    places = std::max(places, point);
    digits = std::max(digits, text->size() - std::min(point + 1, text->size()));
  }
  // Room for a terminator, which some drivers look for. Bits lie side by side.
  const bool is_bit = type == Type::boolean;
  const std::size_t cell = is_bit ? 1 : longest + 2;
  const SQLSMALLINT bytes_form = is_bit ? SQL_C_BIT : SQL_C_BINARY;
  cells_.assign(cell * values.size(), '\0');
  for (std::size_t row = 0; row < values.size(); ++row)
    values[row].copy(&cells_[row * cell], longest);

  const std::size_t size = std::max(
      {is_binary ? longest : longest / 2, digits > 0 ? places + 1 + digits : 0, std::size_t{1}});
  statement.check(api().SQLBindParameter(
      statement.get(), static_cast<SQLUSMALLINT>(index + 1), SQL_PARAM_INPUT,
      is_binary || is_bit ? bytes_form : SQL_C_WCHAR, kind_of(type, size), size,
      static_cast<SQLSMALLINT>(digits), cells_.data(), static_cast<SQLLEN>(cell), lengths_.data()));
}

}  // namespace howdah::rows::database::odbc
