#include "rows/database/odbc/connection.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/detached.h"
#include "base/text.h"
#include "rows/database/drivers.h"
#include "rows/database/odbc/api.h"
#include "rows/database/odbc/prepared.h"

namespace howdah::rows::database::odbc {
namespace {

std::string attribute(std::string_view key, std::string_view value) {
  if (value == trim(value) && value.find_first_of(";{}=") == std::string_view::npos) {
    return fmt::format("{}={}", key, value);
  }
  std::string text = fmt::format("{}={{", key);
  for (const char byte : value) text.append(byte == '}' ? 2 : 1, byte);
  return text + '}';
}

std::string connection_string(const Address& address, const Dialect& dialect) {
  std::string text = address.target;
  const auto add = [&](std::string_view more) {
    text.append(trim(text).ends_with(';') ? "" : ";").append(more);
  };
  if (!address.user.empty()) add(attribute("UID", address.user));
  if (!address.password.empty()) add(attribute("PWD", address.password));
  const std::vector<Attribute> given = parse_attributes(address.target);
  for (const std::string_view setting : split(dialect.defaults, ';')) {
    const std::string key = to_lower(setting.substr(0, setting.find('=')));
    if (!std::ranges::contains(given, key, &Attribute::key)) add(setting);
  }
  // To the drivers that have such settings, the last of a key counts.
  add(dialect.settings);
  return text;
}

/// Some drivers quote the connection string in their messages.
std::string without_secrets(std::string text, const Address& address) {
  std::vector<std::string> secrets = address.secrets;
  secrets.push_back(address.password);
  std::erase(secrets, "");
  for (const std::string& secret : secrets) {
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + 3)) {
      text.replace(at, secret.size(), "***");
    }
  }
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace

Handle::Handle(short kind, const Handle* parent, Address address)
    : kind_(kind), address_(std::move(address)) {
  if (SQL_SUCCEEDED(api().SQLAllocHandle(kind, parent ? parent->get() : nullptr, &handle_))) return;
  throw parent != nullptr ? parent->diagnosis() : Error(ErrorCode::io, "cannot start ODBC");
}

Handle::~Handle() { api().SQLFreeHandle(kind_, handle_); }

bool Handle::check(short result) const {
  if (SQL_SUCCEEDED(result) || result == SQL_NO_DATA) return result != SQL_NO_DATA;
  throw_if_cancelled();
  throw diagnosis();
}

void Handle::check_warnings(short result) const {
  if (result != SQL_SUCCESS_WITH_INFO) return;
  for (short number = 1; number < std::numeric_limits<short>::max(); ++number) {
    const Error record = diagnosis(number);
    if (record.remote_type().empty()) return;
    const bool is_remark =
        record.remote_type().starts_with("00") || record.remote_type().starts_with("01");
    if (!is_remark || record.code() == ErrorCode::bad_input) throw Error(record);
  }
}

Error Handle::diagnosis(short record) const {
  std::array<char16_t, 6> state{};
  std::array<char16_t, 2048> message{};
  SQLINTEGER native = 0;
  SQLSMALLINT length = 0;
  api().SQLGetDiagRecW(kind_, handle_, record, wide(state.data()), &native, wide(message.data()),
                       message.size() - 1, &length);
  const std::string code = narrow(state.data());
  const std::string text = attempt([&] { return narrow(message.data()); }).value_or(code);
  return {code_of_state(code),
          fmt::format("{}: {}", address_.shown, trim(without_secrets(text, address_))), code};
}

std::unique_ptr<Connection> Connection::open(const Address& address) {
  return run_detached(Clock::now() + (3 * connect_timeout), connect_timed_out(address), [address] {
    // A data source's name does not tell its driver; only a connection does.
    auto connection = std::make_unique<Connection>(address, Dialect());
    const Dialect dialect = dialect_of(connection->info(SQL_DRIVER_NAME));
    if (dialect.family == Family::sqlite) {
      fail(ErrorCode::unsupported, "{}: SQLite's ODBC driver changes values; write sqlite:FILE",
           address.shown);
    }
    if (!dialect.defaults.empty()) {
      connection.reset();
      connection = std::make_unique<Connection>(address, dialect);
    }
    for (const std::string& statement : dialect.statements) connection->execute(statement);
    return connection;
  });
}

Connection::Connection(const Address& address, Dialect dialect)
    : dialect_(std::move(dialect)), environment_(SQL_HANDLE_ENV, nullptr, address) {
  environment_.check(api().SQLSetEnvAttr(environment_.get(), SQL_ATTR_ODBC_VERSION,
                                         as_attribute(SQL_OV_ODBC3), 0));
  connection_ = std::make_unique<Handle>(SQL_HANDLE_DBC, &environment_, address);
  api().SQLSetConnectAttrW(handle().get(), SQL_ATTR_LOGIN_TIMEOUT,
                           as_attribute(connect_timeout.count()), 0);
  std::u16string text = widen(connection_string(address, dialect_));
  handle().check(api().SQLDriverConnectW(handle().get(), nullptr, wide(text.data()), SQL_NTS,
                                         nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT));
  if (!has_transactions()) return;
  handle().check(api().SQLSetConnectAttrW(handle().get(), SQL_ATTR_AUTOCOMMIT,
                                          as_attribute(SQL_AUTOCOMMIT_OFF), 0));
}

Connection::~Connection() {
  // Some drivers commit when they disconnect.
  api().SQLEndTran(SQL_HANDLE_DBC, handle().get(), SQL_ROLLBACK);
  api().SQLDisconnect(handle().get());
}

Sql Connection::sql() const {
  const std::string quote(trim(info(SQL_IDENTIFIER_QUOTE_CHAR)));
  return {.name_quote = quote.empty() ? '"' : quote.front()};
}

std::string Connection::product() const {
  return fmt::format("{} {} through {}", info(SQL_DBMS_NAME), info(SQL_DBMS_VER),
                     info(SQL_DRIVER_NAME));
}

bool Connection::has_transactions() const {
  SQLUSMALLINT support = SQL_TC_NONE;
  handle().check(
      api().SQLGetInfoW(handle().get(), SQL_TXN_CAPABLE, &support, sizeof(support), nullptr));
  return support != SQL_TC_NONE;
}

void Connection::execute(const std::string& statement) {
  std::u16string text = widen(statement);
  Prepared(*this, [&](void* handle) {
    return api().SQLExecDirectW(handle, wide(text.data()), SQL_NTS);
  }).finish();
}

void Connection::commit() {
  handle().check(api().SQLEndTran(SQL_HANDLE_DBC, handle().get(), SQL_COMMIT));
}

std::string Connection::info(unsigned short what) const {
  std::array<char16_t, 256> text{};
  handle().check(api().SQLGetInfoW(handle().get(), what, text.data(), sizeof(text) - 2, nullptr));
  return narrow(text.data());
}

}  // namespace howdah::rows::database::odbc
