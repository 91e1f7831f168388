// SQLite's library, with waits that end on cancellation.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rows/database/session.h"

struct sqlite3;
struct sqlite3_stmt;

namespace howdah::rows::database::sqlite {

class Connection {
 public:
  /// A file that is missing is `not_found`, and is not created. `patience` is for locks.
  explicit Connection(const Address& address, Duration patience = lock_timeout);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Runs one statement, and gives the values of its first column, without nulls.
  std::vector<Scalar> query(const Statement& statement);
  /// Likewise, with a text for each '?'.
  std::vector<std::string> texts(std::string statement,
                                 const std::vector<std::string>& parameters = {});
  std::vector<std::string> primary_key(const TableName& table);
  /// Changes with each row that is written, also by a trigger.
  [[nodiscard]] int total_changes() const;

  [[nodiscard]] const Address& address() const { return address_; }

 private:
  friend class Prepared;

  /// Throws for a result code that is an error.
  int check(int result) const;

  Address address_;
  Duration patience_;
  Deadline busy_until_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

/// One statement.
class Prepared {
 public:
  Prepared(Connection& connection, const Statement& statement);

  /// With their types as they are declared, which SQLite does not enforce.
  [[nodiscard]] Columns columns() const;
  /// Sets a parameter, counted from 0, to what `text` stands for in a column of `type`.
  void bind(std::size_t index, std::optional<std::string_view> text, Type type);
  /// Whether there is another row. After the last, it can run again.
  bool step();
  /// A value of the row, in the form of `declared` if it is such a value, with its own type.
  [[nodiscard]] std::optional<Scalar> value(std::size_t index, const ColumnType& declared) const;

 private:
  Connection& connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// A numeric column holds integers and doubles, and SQLite rounds other numbers without a word.
/// Throws `bad_input` if `text` is such a number.
void check_exact(std::string_view text);

std::string product();

}  // namespace howdah::rows::database::sqlite
