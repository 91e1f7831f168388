#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rows/database/odbc/connection.h"
#include "rows/database/odbc/parameter.h"

namespace howdah::rows::database::odbc {

/// One statement. Cancelling the thread cancels what it is running.
class Prepared {
 public:
  Prepared(Connection& connection, const Statement& statement);
  /// One that has been run by `start`, which is an ODBC call with the statement's handle.
  Prepared(Connection& connection, const std::function<short(void*)>& start);

  [[nodiscard]] Columns columns() const;
  /// As `Parameter::bind`: one text, or as many as `expect_rows` was told.
  void bind(std::size_t index, std::span<const ParameterText> texts, Type type);
  /// Makes the next `change` run for so many rows at once. False if the driver cannot.
  bool expect_rows(std::size_t count);
  /// Runs a statement without a result.
  void change();
  /// After `start`: passes over all results, and throws the first error among them.
  void finish();
  /// How many rows it has changed in all its runs, as far as the driver says.
  [[nodiscard]] std::uint64_t rows_changed() const { return rows_changed_; }
  /// After it has failed for several rows: how many of the first the driver says were no cause.
  [[nodiscard]] std::size_t rows_taken() const;
  /// Runs it if need be, and returns whether there is another row. After the last, it can run
  /// again.
  bool step();
  /// A value of the row. Each is taken once, from left to right.
  std::optional<Scalar> value(std::size_t index, const ColumnType& declared);

 private:
  explicit Prepared(Connection& connection);
  template <class Call>
  short cancellable(Call call) const;
  template <class Text>
  std::optional<Text> get(std::size_t index, short form);
  template <class Number>
  std::optional<Number> get_number(std::size_t index, short form);
  void take_results(short first);
  [[nodiscard]] std::string type_name(unsigned short column) const;

  const Dialect& dialect_;
  Handle handle_;
  /// The driver points into these three.
  std::map<std::size_t, Parameter> parameters_;
  std::vector<unsigned short> statuses_;
  unsigned long rows_run_ = 0;
  std::uint64_t rows_changed_ = 0;
  bool is_open_ = false;
};

}  // namespace howdah::rows::database::odbc
