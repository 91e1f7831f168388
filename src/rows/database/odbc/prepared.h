#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rows/database/odbc/connection.h"

namespace howdah::rows::database::odbc {

/// One statement. Cancelling the thread cancels what it is running.
class Prepared {
 public:
  Prepared(Connection& connection, const Statement& statement);

  [[nodiscard]] Columns columns() const;
  /// Sets a parameter, counted from 0, to what `text` stands for in a column of `type`.
  void bind(std::size_t index, std::optional<std::string_view> text, Type type);
  /// Runs a statement without a result, and returns whether it has changed a row.
  bool change();
  /// Runs it if need be, and returns whether there is another row. After the last, it can run
  /// again.
  bool step();
  /// A value of the row. Each is taken once, from left to right.
  std::optional<Scalar> value(std::size_t index, const ColumnType& declared);

  static std::vector<std::string> primary_key(Connection& connection, const TableName& table);
  /// As `Table::cascades_to`.
  static std::string cascades_to(Connection& connection, const TableName& table);

 private:
  struct Parameter {
    std::u16string text;
    std::string bytes;
    long length = 0;
  };

  explicit Prepared(Connection& connection);
  template <class Call>
  short cancellable(Call call) const;
  template <class Text>
  std::optional<Text> get(std::size_t index, short form);
  [[nodiscard]] std::string type_name(unsigned short column) const;

  Handle handle_;
  /// The driver points into them.
  std::map<std::size_t, Parameter> parameters_;
  bool is_open_ = false;
};

}  // namespace howdah::rows::database::odbc
