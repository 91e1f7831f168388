#include <fmt/ranges.h>

#include <algorithm>

#include "base/random.h"
#include "rows/database/copy_text.h"
#include "rows/database/drivers.h"
#include "rows/database/odbc/catalog.h"
#include "rows/database/odbc/detached.h"
#include "rows/database/odbc/prepared.h"

namespace howdah::rows::database {
namespace odbc {
namespace {

/// psqlodbc reads dates and money itself, and gets wrong what ODBC has no form for: infinity, a
/// year before 1 or after 9999, a sum of more than 15 digits. So the server converts them.
Statement with_exact_values(const Connection& connection, Statement statement,
                            const Columns& columns) {
  if (connection.dialect().family != Family::postgres) return statement;
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const ColumnType& column : columns.types) {
    const Type type = column.type;
    values.push_back(names.emplace_back(fmt::format("c{}", names.size())));
    if (type == Type::decimal) values.back() += "::numeric";
    if (type == Type::date || type == Type::timestamp || type == Type::timestamp_tz) {
      values.back() += "::text";
    }
  }
  if (values == names) return statement;
  statement.text = fmt::format("SELECT {} FROM {}({})", fmt::join(values, ", "),
                               as_subquery(statement.text), fmt::join(names, ", "));
  return statement;
}

void check_visible(Connection& connection, const TableName& table) {
  if (connection.dialect().family != Family::postgres) return;
  postgres_server(connection).check_whole(table);
}

class Reading final : public ReadSession {
 public:
  explicit Reading(const Address& address) : connection_(Connection::open(address)) {}

  [[nodiscard]] Sql sql() const override { return connection_->sql(); }
  [[nodiscard]] std::string identity() const override {
    return connection_->handle().address().shown;
  }
  [[nodiscard]] std::string product() const override { return connection_->product(); }

  Columns begin(const std::string& query) override {
    return Prepared(*connection_, {.text = query}).columns();
  }

  void check_whole(const TableName& table) override { check_visible(*connection_, table); }

  std::unique_ptr<Cursor> read(const Statement& statement, const Columns& columns) override {
    return std::make_unique<SteppedCursor<Prepared>>(
        columns, *connection_, with_exact_values(*connection_, statement, columns));
  }

  std::vector<Scalar> scalars(const Statement& statement) override {
    const bool is_postgres = connection_->dialect().family == Family::postgres;
    // Other drivers may know the type only once the statement has run.
    Columns columns = is_postgres ? Prepared(*connection_, statement).columns() : Columns();
    Prepared prepared(*connection_, with_exact_values(*connection_, statement, columns));
    std::vector<Scalar> values;
    while (prepared.step()) {
      if (columns.count == 0) columns = prepared.columns();
      std::optional<Scalar> value = prepared.value(0, columns.types.at(0));
      if (value) values.push_back(*std::move(value));
    }
    return values;
  }

  std::vector<std::string> primary_key(const TableName& table) override {
    return primary_key_of(*connection_, table);
  }

  std::unique_ptr<ReadSession> join() override {
    return std::make_unique<Reading>(connection_->handle().address());
  }

 private:
  std::unique_ptr<Connection> connection_;
};

/// A statement whose parameters are some of a row's values.
class RowStatement {
 public:
  RowStatement(Connection& connection, std::string text, const Columns& columns,
               const std::vector<std::string>& parameters)
      : prepared_(connection, {.text = std::move(text)}), types_(columns.types) {
    for (const std::string& name : parameters) {
      columns_.push_back(find_column(columns.names, name, "the rows"));
    }
  }

  /// For one row, or for as many as it expects.
  Prepared& with(std::span<const Value> rows) {
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      texts_.clear();
      for (std::size_t value = columns_[at]; value < rows.size(); value += types_.size())
        texts_.push_back(text_of(rows[value]));
      prepared_.bind(at, texts_, types_[columns_[at]].type);
    }
    return prepared_;
  }

  Prepared& prepared() { return prepared_; }

 private:
  Prepared prepared_;
  std::vector<ColumnType> types_;
  std::vector<std::size_t> columns_;
  std::vector<ParameterText> texts_;
};

/// How many of the first `rows` make an array, in which each value has the room of the longest.
std::size_t array_size(std::span<const Value> rows, std::size_t width) {
  constexpr std::size_t most_rows = 1000;
  constexpr std::size_t most_bytes = std::size_t{2} << 20U;
  std::vector<std::size_t> longest(width);
  std::size_t count = 0;
  for (; count < std::min(most_rows, rows.size() / width); ++count) {
    std::size_t row_bytes = 0;
    for (std::size_t column = 0; column < width; ++column) {
      longest[column] = std::max<std::size_t>(longest[column], rows[(count * width) + column].size);
      row_bytes += longest[column];
    }
    if ((count + 1) * row_bytes > most_bytes) break;
  }
  return count;
}

class Writing final : public WriteSession {
 public:
  explicit Writing(const Address& address)
      : connection_(Connection::open(address)), sql_(connection_->sql()) {}

  Table begin(const TableName& table) override {
    check_transactional(*connection_, table);
    const Statement none = sql_.select("*", {.from = sql_.table(table) + " WHERE 1 = 0"});
    return {.columns = Prepared(*connection_, none).columns(),
            .primary_key = primary_key_of(*connection_, table)};
  }

  std::string cascades_to(const TableName& table) override {
    const auto follower = attempt([&] { return cascades_from(*connection_, table); });
    if (follower) return *follower;
    fail(ErrorCode::unsupported,
         "{}; so it is not known whether a foreign key would carry a deletion into another "
         "table; use --export-mode upsert",
         follower.error().message());
  }

  bool delete_rows(const TableName& table) override {
    check_visible(*connection_, table);
    connection_->execute("DELETE FROM " + sql_.table(table));
    return !Prepared(*connection_, sql_.select("1", {.from = sql_.table(table)})).step();
  }

  void start_rows(const InsertPlan& plan) override {
    const auto prepare = [&](std::string text, const std::vector<std::string>& parameters) {
      return std::make_unique<RowStatement>(*connection_, std::move(text), plan.columns,
                                            parameters);
    };
    width_ = plan.columns.count;
    insert_ = prepare(sql_.insert(plan.table, plan.columns.names), plan.columns.names);
    if (plan.key.empty()) return;
    // Databases share no statement for an upsert, and count an UPDATE's rows in different ways.
    const std::string table = sql_.table(plan.table);
    const std::string where = sql_.list(plan.key, "{0} = ?", " AND ");
    std::vector<std::string> parameters = other_columns(plan.columns.names, plan.key);
    // Else a row that someone has deleted may be found, and the update then changes nothing.
    const bool locks = !parameters.empty() && connection_->dialect().family != Family::other;
    find_ = prepare(
        fmt::format("SELECT 1 FROM {} WHERE {}{}", table, where, locks ? " FOR UPDATE" : ""),
        plan.key);
    if (parameters.empty()) return;
    const std::string changes = sql_.list(parameters, "{0} = ?");
    parameters.insert(parameters.end(), plan.key.begin(), plan.key.end());
    update_ = prepare(fmt::format("UPDATE {} SET {} WHERE {}", table, changes, where), parameters);
  }

  void write(std::string_view rows) override {
    counter_.for_each(
        rows, width_, [this](std::span<const Value> row) { write_one(row); },
        [this](std::span<const Value> many) { return write_array(many); });
    if (refusal_) throw Error(*refusal_);
  }

  void end_rows() override {
    if (find_ || connection_->dialect().family != Family::postgres) return;
    postgres_server(*connection_).check_kept(counter_.rows(), insert_->prepared().rows_changed());
  }

  [[nodiscard]] std::optional<std::uint64_t> refused_row() const override {
    return counter_.refused();
  }

  std::string transaction_id() override { return random_name(); }

  void commit() override {
    const Result<void> done = attempt([&] { connection_->commit(); });
    // A broken constraint and a deadlock are the answers that surely mean a rollback.
    if (done || failed_with(done, ErrorCode::bad_input) || done.error().remote_type() == "40001") {
      return unwrap(done);
    }
    throw unsettled_commit(done.error());
  }

  Outcome outcome_of(const std::string& /*id*/) override { return Outcome::unknown; }

 private:
  void write_one(std::span<const Value> row) {
    const std::size_t matches = find_ ? count_rows(find_->with(row)) : 0;
    if (matches > 1) fail(ErrorCode::bad_input, "several rows of the table have this row's key");
    if (matches == 1) return update_ ? update_->with(row).change() : void();
    insert_->prepared().expect_rows(1);
    const Result<void> done = attempt([&] { insert_->with(row).change(); });
    if (!refusal_ || (!done && done.error().remote_type() == refusal_->remote_type()))
      return unwrap(done);
    // Another error is an effect of the array's, and blames no row.
    suspects_ = done ? suspects_ - 1 : 0;
  }

  /// Gives how many of the first `rows` need not be written one by one. Drivers seldom say which
  /// row of an array was refused, so its rows are then tried singly, before all is rolled back.
  std::size_t write_array(std::span<const Value> rows) {
    if (refusal_ && suspects_ == 0) throw Error(*refusal_);
    if (find_ || refusal_ || !takes_arrays_) return 0;
    const std::size_t count = array_size(rows, width_);
    if (count < 2) return 0;
    takes_arrays_ = insert_->prepared().expect_rows(count);
    if (!takes_arrays_) return 0;
    const Result<void> done = attempt([&] { insert_->with(rows.first(count * width_)).change(); });
    if (done) return count;
    if (done.error().code() != ErrorCode::bad_input) throw Error(done.error());
    refusal_ = done.error();
    const std::size_t taken = insert_->prepared().rows_taken();
    suspects_ = count - taken;
    return taken;
  }

  static std::size_t count_rows(Prepared& query) {
    std::size_t count = 0;
    while (query.step()) ++count;
    return count;
  }

  std::unique_ptr<Connection> connection_;
  Sql sql_;
  std::size_t width_ = 0;
  std::unique_ptr<RowStatement> insert_;
  std::unique_ptr<RowStatement> find_;
  std::unique_ptr<RowStatement> update_;
  RowCounter counter_;
  bool takes_arrays_ = true;
  /// Of an array, and how many rows are left that may have caused it.
  std::optional<Error> refusal_;
  std::size_t suspects_ = 0;
};

}  // namespace
}  // namespace odbc

std::unique_ptr<ReadSession> read_odbc(const Address& address) {
  return odbc::detached(std::make_unique<odbc::Reading>(address));
}

std::unique_ptr<WriteSession> write_odbc(const Address& address) {
  return odbc::detached(std::make_unique<odbc::Writing>(address));
}

}  // namespace howdah::rows::database
