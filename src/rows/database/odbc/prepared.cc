#include "rows/database/odbc/prepared.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "rows/database/copy_text.h"
#include "rows/database/drivers.h"
#include "rows/database/odbc/api.h"

namespace howdah::rows::database::odbc {
namespace {

/// Integers are one size larger than they need be where they may be unsigned.
Type type_of(SQLSMALLINT kind, bool is_unsigned) {
  switch (kind) {
    case SQL_BIT:
      return Type::boolean;
    case SQL_TINYINT:
      return is_unsigned ? Type::int16 : Type::int8;
    case SQL_SMALLINT:
      return is_unsigned ? Type::int32 : Type::int16;
    case SQL_INTEGER:
      return is_unsigned ? Type::int64 : Type::int32;
    case SQL_BIGINT:
      return is_unsigned ? Type::decimal : Type::int64;
    case SQL_REAL:
      return Type::float32;
    case SQL_FLOAT:
    case SQL_DOUBLE:
      return Type::float64;
    case SQL_TYPE_DATE:
      return Type::date;
    case SQL_TYPE_TIME:
      return Type::time;
    case SQL_TYPE_TIMESTAMP:
      return Type::timestamp;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
      return Type::binary;
    default:
      return Type::text;
  }
}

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

/// A driver's text for a value, in the form of column_type.h.
std::string in_common_form(std::string text, Type type) {
  const std::size_t point = text.find('.');
  const bool has_time = type == Type::time || type == Type::timestamp || type == Type::timestamp_tz;
  if (type == Type::boolean) return text == "0" ? "false" : "true";
  if (type == Type::decimal && (text.starts_with('.') || text.starts_with("-."))) {
    text.insert(point, "0");
  }
  if (has_time && point != std::string::npos) {
    const std::size_t last = text.find_last_not_of('0');
    text.erase(last == point ? point : last + 1);
  }
  return type == Type::timestamp_tz && text.contains(':') && !text.contains('+') ? text + "+00"
                                                                                 : text;
}

/// The parts of a table's name, as the catalogue functions take them.
struct WideName {
  explicit WideName(const TableName& table)
      : parts{widen(table.catalog), widen(table.schema), widen(table.name)} {}
  SQLWCHAR* operator[](std::size_t at) {
    return parts.at(at).empty() ? nullptr : wide(parts.at(at).data());
  }
  std::array<std::u16string, 3> parts;
};

}  // namespace

template <class Call>
short Prepared::cancellable(Call call) const {
  throw_if_cancelled();
  const std::stop_callback cancel(current_stop_token(), [this] { api().SQLCancel(handle_.get()); });
  return call();
}

template <class Text>
std::optional<Text> Prepared::get(std::size_t index, short form) {
  using Unit = Text::value_type;
  std::array<Unit, 4096> piece;
  // A piece of text ends with a zero.
  const std::size_t room = piece.size() - (form == SQL_C_BINARY ? 0 : 1);
  Text whole;
  SQLLEN left = 0;
  while (handle_.check(api().SQLGetData(handle_.get(), static_cast<SQLUSMALLINT>(index + 1), form,
                                        piece.data(), sizeof(piece), &left))) {
    if (left == SQL_NULL_DATA) return std::nullopt;
    const std::size_t units = left == SQL_NO_TOTAL ? room + 1 : left / sizeof(Unit);
    whole.append(piece.data(), std::min(units, room));
    if (units <= room) break;
    if (whole.size() > max_row_bytes) {
      fail(ErrorCode::limit, "{}: a value is longer than {}", handle_.address().shown,
           human_size(max_row_bytes));
    }
  }
  return whole;
}

Prepared::Prepared(Connection& connection)
    : handle_(SQL_HANDLE_STMT, &connection.handle(), connection.handle().address()) {}

Prepared::Prepared(Connection& connection, const Statement& statement) : Prepared(connection) {
  std::u16string text = widen(statement.text);
  handle_.check(
      cancellable([&] { return api().SQLPrepareW(handle_.get(), wide(text.data()), SQL_NTS); }));
  for (std::size_t index = 0; index < statement.parameters.size(); ++index) {
    bind(index, statement.parameters[index].text, statement.parameters[index].type);
  }
}

Columns Prepared::columns() const {
  SQLSMALLINT count = 0;
  handle_.check(cancellable([&] { return api().SQLNumResultCols(handle_.get(), &count); }));
  Columns columns{.count = static_cast<std::size_t>(count)};
  for (std::size_t index = 0; index < columns.count; ++index) {
    const auto column = static_cast<SQLUSMALLINT>(index + 1);
    std::array<char16_t, 1024> name{};
    SQLSMALLINT kind = 0;
    SQLULEN size = 0;
    SQLSMALLINT digits = 0;
    SQLLEN is_unsigned = SQL_FALSE;
    handle_.check(api().SQLDescribeColW(handle_.get(), column, wide(name.data()), name.size() - 1,
                                        nullptr, &kind, &size, &digits, nullptr));
    api().SQLColAttributeW(handle_.get(), column, SQL_DESC_UNSIGNED, nullptr, 0, nullptr,
                           &is_unsigned);
    ColumnType type{.type = type_of(kind, is_unsigned == SQL_TRUE)};
    if (kind == SQL_DECIMAL || kind == SQL_NUMERIC) {
      type = decimal_type(static_cast<long>(size), digits);
    }
    // psqlodbc drops the zone, which is the session's.
    if (type.type == Type::timestamp && type_name(column) == "timestamptz") {
      type.type = Type::timestamp_tz;
    }
    columns.names.push_back(narrow(name.data()));
    columns.types.push_back(type);
  }
  return columns;
}

std::string Prepared::type_name(unsigned short column) const {
  std::array<char16_t, 128> name{};
  handle_.check(api().SQLColAttributeW(handle_.get(), column, SQL_DESC_TYPE_NAME, name.data(),
                                       sizeof(name) - 2, nullptr, nullptr));
  return narrow(name.data());
}

void Prepared::bind(std::size_t index, std::optional<std::string_view> text, Type type) {
  Parameter& parameter = parameters_[index];
  std::string_view shown = text.value_or("");
  const bool is_binary = type == Type::binary;
  if (text && type == Type::boolean) {
    const std::optional<bool> truth = parse_boolean(shown);
    if (!truth) fail(ErrorCode::bad_input, "'{}' is not a boolean", shown);
    shown = *truth ? "1" : "0";
  }
  // Drivers cut a text there.
  if (!is_binary && shown.contains('\0')) fail(ErrorCode::bad_input, "a text holds a NUL");
  parameter.bytes = is_binary ? binary_value(shown) : "";
  parameter.text = is_binary ? u"" : widen(shown);
  const std::size_t size = is_binary ? parameter.bytes.size() : parameter.text.size();
  const auto bytes = static_cast<SQLLEN>(is_binary ? size : 2 * size);
  parameter.length = text ? bytes : SQL_NULL_DATA;

  const bool has_digits = (type == Type::decimal || type == Type::timestamp) && shown.contains('.');
  const std::size_t digits = has_digits ? shown.size() - shown.find('.') - 1 : 0;
  handle_.check(api().SQLBindParameter(
      handle_.get(), static_cast<SQLUSMALLINT>(index + 1), SQL_PARAM_INPUT,
      is_binary ? SQL_C_BINARY : SQL_C_WCHAR, kind_of(type, size), std::max<SQLULEN>(size, 1),
      static_cast<SQLSMALLINT>(digits),
      is_binary ? static_cast<void*>(parameter.bytes.data()) : parameter.text.data(), bytes,
      &parameter.length));
}

bool Prepared::change() {
  const SQLRETURN result = cancellable([&] { return api().SQLExecute(handle_.get()); });
  if (!handle_.check(result)) return false;
  // A value that was cut short is only a warning.
  if (result == SQL_SUCCESS_WITH_INFO && handle_.diagnosis().code() == ErrorCode::bad_input) {
    throw handle_.diagnosis();
  }
  SQLLEN rows = 0;
  handle_.check(api().SQLRowCount(handle_.get(), &rows));
  return rows > 0;
}

bool Prepared::step() {
  if (!std::exchange(is_open_, true)) {
    handle_.check(cancellable([&] { return api().SQLExecute(handle_.get()); }));
  }
  is_open_ = handle_.check(cancellable([&] { return api().SQLFetch(handle_.get()); }));
  if (!is_open_) handle_.check(api().SQLFreeStmt(handle_.get(), SQL_CLOSE));
  return is_open_;
}

std::optional<Scalar> Prepared::value(std::size_t index, const ColumnType& declared) {
  const Type type = declared.type;
  std::optional<std::string> text;
  if (type == Type::float32 || type == Type::float64) {
    double number = 0;
    SQLLEN length = 0;
    handle_.check(api().SQLGetData(handle_.get(), static_cast<SQLUSMALLINT>(index + 1),
                                   SQL_C_DOUBLE, &number, 0, &length));
    if (length == SQL_NULL_DATA) return std::nullopt;
    text = type == Type::float32 ? float_text(static_cast<float>(number)) : float_text(number);
  } else if (type == Type::binary) {
    text = get<std::string>(index, SQL_C_BINARY).transform(binary_text);
  } else if (type == Type::text) {
    text = get<std::u16string>(index, SQL_C_WCHAR).transform(narrow);
  } else {
    text = get<std::string>(index, SQL_C_CHAR);
    if (text) text = in_common_form(*std::move(text), type);
  }
  if (!text) return std::nullopt;
  return Scalar{.text = *std::move(text), .type = type};
}

std::vector<std::string> Prepared::primary_key(Connection& connection, const TableName& table) {
  constexpr std::size_t column_name = 3;
  Prepared keys(connection);
  WideName name(table);
  // Not every driver has it.
  keys.is_open_ = SQL_SUCCEEDED(api().SQLPrimaryKeysW(keys.handle_.get(), name[0], SQL_NTS, name[1],
                                                      SQL_NTS, name[2], SQL_NTS));
  std::vector<std::string> names;
  while (keys.is_open_ && keys.step()) {
    if (const auto value = keys.value(column_name, {})) names.push_back(value->text);
  }
  return names;
}

std::string Prepared::cascades_to(Connection& connection, const TableName& table) {
  constexpr std::size_t follower_name = 6;
  constexpr std::size_t delete_rule = 10;
  Prepared keys(connection);
  WideName name(table);
  keys.is_open_ =
      SQL_SUCCEEDED(api().SQLForeignKeysW(keys.handle_.get(), name[0], SQL_NTS, name[1], SQL_NTS,
                                          name[2], SQL_NTS, nullptr, 0, nullptr, 0, nullptr, 0));
  while (keys.is_open_ && keys.step()) {
    std::string follower = keys.value(follower_name, {}).value_or(Scalar()).text;
    const std::optional<Scalar> rule = keys.value(delete_rule, {.type = Type::int16});
    const int action = rule ? std::stoi(rule->text) : SQL_NO_ACTION;
    if (follower != table.name && action != SQL_NO_ACTION && action != SQL_RESTRICT)
      return follower;
  }
  return {};
}

}  // namespace howdah::rows::database::odbc
