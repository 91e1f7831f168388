#include <filesystem>

#include "base/random.h"
#include "rows/database/copy_text.h"
#include "rows/database/drivers.h"
#include "rows/database/sqlite/connection.h"

namespace howdah::rows::database {
namespace sqlite {
namespace {

class Reading final : public ReadSession {
 public:
  Reading(const Address& address, Duration patience) : connection_(address, patience) {
    connection_.texts("PRAGMA query_only = ON");
  }

  [[nodiscard]] Sql sql() const override { return {}; }
  [[nodiscard]] std::string identity() const override {
    return "sqlite:" + std::filesystem::weakly_canonical(connection_.address().target).string();
  }
  [[nodiscard]] std::string product() const override { return sqlite::product(); }

  Columns begin(const std::string& query) override {
    witness_.emplace(connection_.address(), Duration::zero());
    version_ = data_version();
    take_snapshot();
    return Prepared(connection_, {.text = query}).columns();
  }

  std::unique_ptr<Cursor> read(const Statement& statement, const Columns& columns) override {
    return std::make_unique<SteppedCursor<Prepared>>(columns, connection_, statement);
  }
  std::vector<Scalar> scalars(const Statement& statement) override {
    return connection_.query(statement);
  }
  std::vector<std::string> primary_key(const TableName& table) override {
    return connection_.primary_key(table);
  }

  /// Snapshots cannot be handed on, but two are the same if nothing was committed between them.
  std::unique_ptr<ReadSession> join() override {
    auto other = attempt([&] {
      auto session = std::make_unique<Reading>(connection_.address(), Duration::zero());
      session->take_snapshot();
      return session;
    });
    if (failed_with(other, ErrorCode::busy) || !version_ || data_version() != version_) return {};
    return unwrap(std::move(other));
  }

 private:
  void take_snapshot() {
    connection_.texts("BEGIN");
    connection_.texts("SELECT count(*) FROM sqlite_master");
  }

  /// Changes with each commit. Nothing while one is under way.
  std::optional<std::string> data_version() {
    if (!witness_) return std::nullopt;
    auto version = attempt([&] { return witness_->texts("PRAGMA data_version").at(0); });
    if (failed_with(version, ErrorCode::busy)) return std::nullopt;
    return unwrap(std::move(version));
  }

  Connection connection_;
  /// Stays outside any transaction.
  std::optional<Connection> witness_;
  std::optional<std::string> version_;
};

class Writing final : public WriteSession {
 public:
  explicit Writing(const Address& address) : connection_(address) {}

  Table begin(const TableName& table) override {
    // Foreign keys are checked, but only at the end, so the order of rows does not matter.
    for (const char* statement :
         {"PRAGMA foreign_keys = ON", "BEGIN IMMEDIATE", "PRAGMA defer_foreign_keys = ON"}) {
      connection_.texts(statement);
    }
    const std::vector<std::string> followers = connection_.texts(
        "SELECT t.name FROM sqlite_master t, pragma_foreign_key_list(t.name) k WHERE t.type = "
        "'table' AND k.\"table\" = ?1 COLLATE NOCASE AND t.name <> ?1 COLLATE NOCASE AND "
        "k.on_delete NOT IN ('NO ACTION', 'RESTRICT')",
        {table.name});
    return {
        .columns = Prepared(connection_, sql_.select("*", {.from = sql_.table(table)})).columns(),
        .generated = connection_.texts(
            "SELECT name FROM pragma_table_xinfo(?) WHERE hidden IN (2, 3)", {table.name}),
        .primary_key = connection_.primary_key(table),
        .cascades_to = followers.empty() ? "" : followers.front()};
  }

  void delete_rows(const TableName& table) override {
    connection_.texts("DELETE FROM " + sql_.table(table));
  }

  void start_rows(const InsertPlan& plan) override {
    types_ = plan.columns.types;
    insert_ = std::make_unique<Prepared>(
        connection_, Statement{.text = sql_.insert(plan.table, plan.columns.names) +
                                       sql_.on_conflict(plan.columns.names, plan.key)});
  }

  void write(std::string_view rows) override {
    counter_.for_each(rows, types_.size(), [&](std::span<const Value> row) {
      for (std::size_t column = 0; column < row.size(); ++column) {
        insert_->bind(column, text_of(row[column]), types_[column].type);
      }
      insert_->step();
    });
  }

  void end_rows() override { insert_.reset(); }
  [[nodiscard]] std::optional<std::uint64_t> refused_row() const override {
    return counter_.refused();
  }

  /// SQLite remembers no transactions, so this one leaves a row behind.
  std::string transaction_id() override {
    std::string id = random_name();
    connection_.texts("CREATE TABLE IF NOT EXISTS howdah_commits (id TEXT PRIMARY KEY, at TEXT)");
    connection_.texts("INSERT INTO howdah_commits VALUES (?, datetime())", {id});
    return id;
  }

  void commit() override {
    const auto done = attempt([&] { connection_.texts("COMMIT"); });
    if (failed_with(done, ErrorCode::io)) throw unsettled_commit(done.error());
    unwrap(done);
  }

  Outcome outcome_of(const std::string& id) override {
    // There is one writer at a time, so this waits for that transaction to end.
    connection_.texts("BEGIN IMMEDIATE");
    const auto found = attempt(
        [&] { return connection_.texts("SELECT id FROM howdah_commits WHERE id = ?", {id}); });
    connection_.texts("ROLLBACK");
    const bool is_absent = failed_with(found, ErrorCode::not_found) || unwrap(found).empty();
    return is_absent ? Outcome::rolled_back : Outcome::committed;
  }

 private:
  Connection connection_;
  Sql sql_;
  std::vector<ColumnType> types_;
  std::unique_ptr<Prepared> insert_;
  RowCounter counter_;
};

}  // namespace
}  // namespace sqlite

std::unique_ptr<ReadSession> read_sqlite(const Address& address) {
  return std::make_unique<sqlite::Reading>(address, lock_timeout);
}

std::unique_ptr<WriteSession> write_sqlite(const Address& address) {
  return std::make_unique<sqlite::Writing>(address);
}

}  // namespace howdah::rows::database
