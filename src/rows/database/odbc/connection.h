// The ODBC driver manager. Text passes as UTF-16, which alone means the same to every driver.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "rows/database/odbc/dialect.h"
#include "rows/database/session.h"

namespace howdah::rows::database::odbc {

/// An environment, a connection or a statement.
class Handle {
 public:
  Handle(short kind, const Handle* parent, Address address);
  ~Handle();
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  [[nodiscard]] void* get() const { return handle_; }
  [[nodiscard]] const Address& address() const { return address_; }
  /// Throws for a result that is an error. Returns false for "no data".
  bool check(short result) const;
  /// Throws for what ODBC makes only a warning: a value that was cut short, or an error in some
  /// rows of an array.
  void check_warnings(short result) const;
  /// What the driver has to say about the last call. Past its last record, the state is empty.
  [[nodiscard]] Error diagnosis(short record = 1) const;

 private:
  short kind_;
  void* handle_ = nullptr;
  Address address_;
};

/// In a transaction, which dropping it rolls back.
class Connection {
 public:
  static std::unique_ptr<Connection> open(const Address& address);
  Connection(const Address& address, Dialect dialect);
  ~Connection();

  [[nodiscard]] const Handle& handle() const { return *connection_; }
  [[nodiscard]] const Dialect& dialect() const { return dialect_; }
  [[nodiscard]] Sql sql() const;
  [[nodiscard]] std::string product() const;
  [[nodiscard]] bool has_transactions() const;
  /// Unprepared, since SQL Server undoes a prepared SET at its end.
  void execute(const std::string& statement);
  void commit();

 private:
  [[nodiscard]] std::string info(unsigned short what) const;

  Dialect dialect_;
  Handle environment_;
  std::unique_ptr<Handle> connection_;
};

}  // namespace howdah::rows::database::odbc
