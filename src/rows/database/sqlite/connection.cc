#include "rows/database/sqlite/connection.h"

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/number_in.h"
#include "base/shared_library.h"
#include "base/text.h"
#include "rows/database/copy_text.h"
#include "rows/database/drivers.h"
#include "rows/types/schema.h"

namespace howdah::rows::database::sqlite {
namespace {

struct Library {
  SharedLibrary library{"libsqlite3.so.0"};
  HOWDAH_IMPORT(sqlite3_bind_blob64);
  HOWDAH_IMPORT(sqlite3_bind_double);
  HOWDAH_IMPORT(sqlite3_bind_int64);
  HOWDAH_IMPORT(sqlite3_bind_null);
  HOWDAH_IMPORT(sqlite3_bind_text64);
  HOWDAH_IMPORT(sqlite3_busy_handler);
  HOWDAH_IMPORT(sqlite3_close_v2);
  HOWDAH_IMPORT(sqlite3_column_blob);
  HOWDAH_IMPORT(sqlite3_column_bytes);
  HOWDAH_IMPORT(sqlite3_column_count);
  HOWDAH_IMPORT(sqlite3_column_decltype);
  HOWDAH_IMPORT(sqlite3_column_double);
  HOWDAH_IMPORT(sqlite3_column_int64);
  HOWDAH_IMPORT(sqlite3_column_name);
  HOWDAH_IMPORT(sqlite3_column_text);
  HOWDAH_IMPORT(sqlite3_column_type);
  HOWDAH_IMPORT(sqlite3_errmsg);
  HOWDAH_IMPORT(sqlite3_finalize);
  HOWDAH_IMPORT(sqlite3_libversion);
  HOWDAH_IMPORT(sqlite3_open_v2);
  HOWDAH_IMPORT(sqlite3_prepare_v2);
  HOWDAH_IMPORT(sqlite3_progress_handler);
  HOWDAH_IMPORT(sqlite3_reset);
  HOWDAH_IMPORT(sqlite3_step);
  HOWDAH_IMPORT(sqlite3_system_errno);
  HOWDAH_IMPORT(sqlite3_total_changes);
};

const Library& api() {
  static const Library functions;
  return functions;
}

ErrorCode code_of(int result, std::string_view message) {
  switch (result) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      return ErrorCode::busy;
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
      return ErrorCode::bad_input;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return ErrorCode::corrupt;
    case SQLITE_FULL:
      return ErrorCode::no_space;
    case SQLITE_PERM:
    case SQLITE_READONLY:
      return ErrorCode::permission_denied;
    case SQLITE_ERROR:
      return message.starts_with("no such table") ? ErrorCode::not_found : ErrorCode::usage;
    default:
      return ErrorCode::io;
  }
}

/// Whatever size is declared, SQLite's numbers have 64 bits.
ColumnType declared_type(const char* declaration) {
  const ColumnType declared =
      parse_type(declaration != nullptr ? declaration : "").value_or(ColumnType());
  switch (declared.type) {
    case Type::int8:
    case Type::int16:
    case Type::int32:
      return {.type = Type::int64};
    case Type::float32:
      return {.type = Type::float64};
    default:
      return declared;
  }
}

/// `digits`, with zeros added until `scale` of them follow the point.
std::string with_scale(std::string digits, std::size_t scale) {
  if (scale > 0 && !digits.contains('.')) digits += '.';
  if (scale > 0) digits.resize(std::max(digits.size(), digits.find('.') + 1 + scale), '0');
  return digits;
}

std::string real_text(double number, const ColumnType& declared) {
  if (declared.type != Type::decimal || !std::isfinite(number)) return float_text(number);
  std::array<char, 400> digits{};
  char* const end =
      std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr;
  return with_scale({digits.data(), end}, declared.scale);
}

}  // namespace

void check_exact(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::optional<double> nearest = number_in<double>(text);
  if (!nearest || !std::isfinite(*nearest) || number_in<sqlite3_int64>(text)) return;
  const auto significant = [](std::string_view number) {
    std::string digits(number.substr(0, number.find_first_of("eE")));
    std::erase_if(digits, [](char each) { return each < '0' || each > '9'; });
    digits.erase(digits.find_last_not_of('0') + 1);
    return digits.erase(0, digits.find_first_not_of('0'));
  };
  if (significant(text) == significant(fmt::to_string(*nearest))) return;
  fail(ErrorCode::bad_input, "SQLite would round the decimal {}; declare its column as TEXT", text);
}

std::string product() { return fmt::format("SQLite {}", api().sqlite3_libversion()); }

Connection::Connection(const Address& address, Duration patience)
    : address_(address), patience_(patience), handle_(nullptr, api().sqlite3_close_v2) {
  // Readers too open it for writing if they may, to undo what a killed writer has left.
  sqlite3* opened = nullptr;
  const int result = api().sqlite3_open_v2(address.target.c_str(), &opened,
                                           SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  if (result == SQLITE_CANTOPEN)
    throw system_error(api().sqlite3_system_errno(opened), address.shown);
  check(result);
  api().sqlite3_progress_handler(
      opened, 10'000, [](void*) { return current_stop_token().stop_requested() ? 1 : 0; }, nullptr);
  api().sqlite3_busy_handler(
      opened,
      [](void* self, int tries) {
        auto& connection = *static_cast<Connection*>(self);
        if (tries == 0) connection.busy_until_ = Clock::now() + connection.patience_;
        const bool waits = Clock::now() < connection.busy_until_;
        return waits && attempt([] { sleep_for(Duration(10)); }) ? 1 : 0;
      },
      this);
}

std::vector<Scalar> Connection::query(const Statement& statement) {
  Prepared prepared(*this, statement);
  std::vector<Scalar> values;
  while (prepared.step()) {
    if (std::optional<Scalar> value = prepared.value(0, {})) values.push_back(*std::move(value));
  }
  return values;
}

std::vector<std::string> Connection::texts(std::string statement,
                                           const std::vector<std::string>& parameters) {
  Statement whole{.text = std::move(statement)};
  for (const std::string& parameter : parameters) whole.parameters.push_back({.text = parameter});
  std::vector<std::string> values;
  for (Scalar& value : query(whole)) values.push_back(std::move(value.text));
  return values;
}

std::vector<std::string> Connection::primary_key(const TableName& table) {
  return texts("SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY cid", {table.name});
}

int Connection::total_changes() const { return api().sqlite3_total_changes(handle_.get()); }

int Connection::check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return result;
  throw_if_cancelled();
  const std::string_view message = api().sqlite3_errmsg(handle_.get());
  fail(code_of(result, message), "{}: {}", address_.shown, message);
}

Prepared::Prepared(Connection& connection, const Statement& statement)
    : connection_(connection), handle_(nullptr, api().sqlite3_finalize) {
  for (const char* rest = statement.text.c_str(); *rest != '\0';) {
    sqlite3_stmt* prepared = nullptr;
    connection.check(
        api().sqlite3_prepare_v2(connection.handle_.get(), rest, -1, &prepared, &rest));
    if (prepared == nullptr) continue;
    const bool is_second = handle_ != nullptr;
    handle_.reset(prepared);
    if (is_second) fail(ErrorCode::usage, "--query takes one statement");
  }
  for (std::size_t index = 0; index < statement.parameters.size(); ++index) {
    bind(index, statement.parameters[index].text, statement.parameters[index].type);
  }
}

Columns Prepared::columns() const {
  Columns columns;
  for (int column = 0; column < api().sqlite3_column_count(handle_.get()); ++column) {
    columns.names.emplace_back(api().sqlite3_column_name(handle_.get(), column));
    columns.types.push_back(declared_type(api().sqlite3_column_decltype(handle_.get(), column)));
  }
  columns.count = columns.names.size();
  return columns;
}

void Prepared::bind(std::size_t index, std::optional<std::string_view> text, Type type) {
  sqlite3_stmt* const handle = handle_.get();
  const int place = static_cast<int>(index + 1);
  const auto bound = [&] {
    if (!text) return api().sqlite3_bind_null(handle, place);
    if (type == Type::binary) {
      const std::string bytes = binary_value(*text);
      return api().sqlite3_bind_blob64(handle, place, bytes.data(), bytes.size(), SQLITE_TRANSIENT);
    }
    if (const auto truth = type == Type::boolean ? parse_boolean(*text) : std::nullopt) {
      return api().sqlite3_bind_int64(handle, place, *truth ? 1 : 0);
    }
    const bool is_exact = type == Type::int64 || type == Type::decimal;
    if (const auto whole = is_exact ? number_in<sqlite3_int64>(*text) : std::nullopt) {
      return api().sqlite3_bind_int64(handle, place, *whole);
    }
    if (is_exact) check_exact(*text);
    const auto real = is_exact || type == Type::float64 ? number_in<double>(*text) : std::nullopt;
    // SQLite would turn NaN into null, and keeps it as a text.
    if (real && !std::isnan(*real)) return api().sqlite3_bind_double(handle, place, *real);
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it.
    return api().sqlite3_bind_text64(handle, place, text->data(), text->size(), SQLITE_TRANSIENT,
                                     SQLITE_UTF8);
  };
  connection_.check(bound());
}

bool Prepared::step() {
  if (connection_.check(api().sqlite3_step(handle_.get())) == SQLITE_ROW) return true;
  connection_.check(api().sqlite3_reset(handle_.get()));
  return false;
}

std::optional<Scalar> Prepared::value(std::size_t index, const ColumnType& declared) const {
  sqlite3_stmt* const handle = handle_.get();
  const int column = static_cast<int>(index);
  const int kind = api().sqlite3_column_type(handle, column);
  if (kind == SQLITE_NULL) return std::nullopt;
  const bool is_binary = kind == SQLITE_BLOB || declared.type == Type::binary;
  if (kind == SQLITE_INTEGER && !is_binary) {
    const sqlite3_int64 number = api().sqlite3_column_int64(handle, column);
    if (declared.type == Type::boolean && (number == 0 || number == 1)) {
      return Scalar{.text = number == 1 ? "true" : "false", .type = Type::boolean};
    }
    return Scalar{.text = with_scale(std::to_string(number), declared.scale), .type = Type::int64};
  }
  if (kind == SQLITE_FLOAT && !is_binary) {
    return Scalar{.text = real_text(api().sqlite3_column_double(handle, column), declared),
                  .type = Type::float64};
  }
  const void* const data = kind == SQLITE_BLOB ? api().sqlite3_column_blob(handle, column)
                                               : api().sqlite3_column_text(handle, column);
  const std::string_view bytes(static_cast<const char*>(data),
                               api().sqlite3_column_bytes(handle, column));
  return is_binary ? Scalar{.text = binary_text(bytes), .type = Type::binary}
                   : Scalar{.text = std::string(bytes)};
}

}  // namespace howdah::rows::database::sqlite
