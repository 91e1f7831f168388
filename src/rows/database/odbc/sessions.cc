#include <algorithm>

#include "base/random.h"
#include "rows/database/copy_text.h"
#include "rows/database/drivers.h"
#include "rows/database/odbc/prepared.h"

namespace howdah::rows::database {
namespace odbc {
namespace {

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

  std::unique_ptr<Cursor> read(const Statement& statement, const Columns& columns) override {
    return std::make_unique<SteppedCursor<Prepared>>(columns, *connection_, statement);
  }

  std::vector<Scalar> scalars(const Statement& statement) override {
    Prepared prepared(*connection_, statement);
    std::vector<Scalar> values;
    while (prepared.step()) {
      std::optional<Scalar> value = prepared.value(0, prepared.columns().types.at(0));
      if (value) values.push_back(*std::move(value));
    }
    return values;
  }

  std::vector<std::string> primary_key(const TableName& table) override {
    return Prepared::primary_key(*connection_, table);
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
    if (!connection_->has_transactions()) {
      fail(ErrorCode::unsupported, "{}: it has no transactions, so a failed export would stay",
           connection_->handle().address().shown);
    }
    const Statement none = sql_.select("*", {.from = sql_.table(table) + " WHERE 1 = 0"});
    Table described{.columns = Prepared(*connection_, none).columns()};
    described.primary_key = Prepared::primary_key(*connection_, table);
    cascades_to_ = attempt([&] { return Prepared::cascades_to(*connection_, table); });
    described.cascades_to = cascades_to_.value_or("");
    return described;
  }

  void delete_rows(const TableName& table) override {
    if (!cascades_to_) {
      fail(ErrorCode::unsupported,
           "{}; so it is not known whether a foreign key would carry a deletion into another "
           "table; use --export-mode upsert",
           cascades_to_.error().message());
    }
    connection_->execute("DELETE FROM " + sql_.table(table));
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
    find_ = prepare(fmt::format("SELECT 1 FROM {} WHERE {}", table, where), plan.key);
    std::vector<std::string> parameters = other_columns(plan.columns.names, plan.key);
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

  void end_rows() override {}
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
  Result<std::string> cascades_to_;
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
  return std::make_unique<odbc::Reading>(address);
}

std::unique_ptr<WriteSession> write_odbc(const Address& address) {
  return std::make_unique<odbc::Writing>(address);
}

}  // namespace howdah::rows::database
