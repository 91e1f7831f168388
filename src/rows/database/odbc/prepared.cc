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

/// A driver's text for a value, in the form of column_type.h.
std::string in_common_form(std::string text, Type type) {
  const std::size_t point = text.find('.');
  if (type == Type::decimal && (text.starts_with('.') || text.starts_with("-."))) {
    text.insert(point, "0");
  }
  if ((type == Type::time || type == Type::timestamp) && point != std::string::npos) {
    const std::size_t last = text.find_last_not_of('0');
    text.erase(last == point ? point : last + 1);
  }
  return text;
}

/// Whether a column that the driver calls floating point holds decimals, which a double would
/// round.
bool is_decimal(Family family, const std::string& type_name) {
  if (family == Family::oracle) return !to_lower(type_name).starts_with("binary");
  return family == Family::postgres && type_name == "money";
}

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

template <class Number>
std::optional<Number> Prepared::get_number(std::size_t index, short form) {
  Number number = 0;
  SQLLEN length = 0;
  handle_.check(api().SQLGetData(handle_.get(), static_cast<SQLUSMALLINT>(index + 1), form, &number,
                                 sizeof(number), &length));
  return length == SQL_NULL_DATA ? std::nullopt : std::optional(number);
}

Prepared::Prepared(Connection& connection)
    : dialect_(connection.dialect()),
      handle_(SQL_HANDLE_STMT, &connection.handle(), connection.handle().address()) {}

Prepared::Prepared(Connection& connection, const std::function<short(void*)>& start)
    : Prepared(connection) {
  is_open_ = handle_.check(cancellable([&] { return start(handle_.get()); }));
}

Prepared::Prepared(Connection& connection, const Statement& statement) : Prepared(connection) {
  std::u16string text = widen(statement.text);
  handle_.check(
      cancellable([&] { return api().SQLPrepareW(handle_.get(), wide(text.data()), SQL_NTS); }));
  for (std::size_t index = 0; index < statement.parameters.size(); ++index) {
    const ParameterText value = statement.parameters[index].text;
    bind(index, {&value, 1}, statement.parameters[index].type);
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
    if (type.type == Type::float64 && is_decimal(dialect_.family, type_name(column))) {
      type.type = Type::decimal;
    }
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

void Prepared::bind(std::size_t index, std::span<const ParameterText> texts, Type type) {
  const bool is_time = type == Type::date || type == Type::timestamp;
  if (is_time && dialect_.sends_times_as_text()) type = Type::text;
  parameters_[index].bind(handle_, index, texts, type);
}

bool Prepared::expect_rows(std::size_t count) {
  const auto set = [this](SQLINTEGER name, SQLPOINTER value) {
    // With a warning, the driver has put another value in its place.
    return api().SQLSetStmtAttrW(handle_.get(), name, value, 0) == SQL_SUCCESS;
  };
  if (count == 1 && statuses_.empty()) return true;
  statuses_.assign(count, SQL_PARAM_UNUSED);
  rows_run_ = 0;
  if (set(SQL_ATTR_PARAM_STATUS_PTR, statuses_.data()) &&
      set(SQL_ATTR_PARAMS_PROCESSED_PTR, &rows_run_) &&
      set(SQL_ATTR_PARAMSET_SIZE, as_attribute(count))) {
    return true;
  }
  set(SQL_ATTR_PARAMSET_SIZE, as_attribute(1));
  set(SQL_ATTR_PARAM_STATUS_PTR, nullptr);
  statuses_.clear();
  return count == 1;
}

void Prepared::take_results(short first) {
  // Some drivers tell of an error in an array's later rows, or in a trigger, only as a further
  // result.
  for (SQLRETURN result = first; handle_.check(result);
       result = cancellable([&] { return api().SQLMoreResults(handle_.get()); })) {
    handle_.check_warnings(result);
    SQLLEN count = 0;
    if (SQL_SUCCEEDED(api().SQLRowCount(handle_.get(), &count)) && count > 0)
      rows_changed_ += count;
  }
}

void Prepared::finish() { take_results(is_open_ ? SQL_SUCCESS : SQL_NO_DATA); }

void Prepared::change() {
  const bool is_array = statuses_.size() > 1;
  take_results(cancellable([&] { return api().SQLExecute(handle_.get()); }));
  const bool has_all = rows_taken() == statuses_.size() ||
                       (rows_run_ == statuses_.size() &&
                        !std::ranges::contains(statuses_, SQLUSMALLINT{SQL_PARAM_ERROR}));
  if (is_array && !has_all) {
    fail(ErrorCode::protocol, "{}: the driver has confirmed only {} of {} rows, and says no more",
         handle_.address().shown, rows_taken(), statuses_.size());
  }
}

std::size_t Prepared::rows_taken() const {
  const auto is_taken = [](SQLUSMALLINT status) {
    return status == SQL_PARAM_SUCCESS || status == SQL_PARAM_SUCCESS_WITH_INFO;
  };
  return static_cast<std::size_t>(std::ranges::find_if_not(statuses_, is_taken) -
                                  statuses_.begin());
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
    text = get_number<double>(index, SQL_C_DOUBLE).transform([type](double number) {
      return type == Type::float32 ? float_text(static_cast<float>(number)) : float_text(number);
    });
  } else if (type == Type::boolean) {
    const auto bit = get_number<SQLCHAR>(index, SQL_C_BIT);
    if (bit) text = *bit != 0 ? "true" : "false";
  } else if (type == Type::binary) {
    text = get<std::string>(index, SQL_C_BINARY).transform(binary_text);
  } else if (type == Type::text && dialect_.reads_text_as_bytes) {
    text = get<std::string>(index, SQL_C_BINARY);
  } else if (type == Type::text) {
    text = get<std::u16string>(index, SQL_C_WCHAR).transform(narrow);
  } else {
    text = get<std::string>(index, SQL_C_CHAR);
    if (text) text = in_common_form(*std::move(text), type);
  }
  if (!text) return std::nullopt;
  return Scalar{.text = *std::move(text), .type = type};
}

}  // namespace howdah::rows::database::odbc
