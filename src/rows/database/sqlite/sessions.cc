#include <algorithm>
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

/// Those with INTEGER or NUMERIC affinity, which any type that SQLite does not know has.
constexpr const char* numeric_columns =
    "SELECT name FROM pragma_table_info(?) WHERE type LIKE '%INT%' OR upper(type) NOT IN ('', "
    "'ANY') AND NOT (type LIKE '%CHAR%' OR type LIKE '%CLOB%' OR type LIKE '%TEXT%' OR type LIKE "
    "'%BLOB%' OR type LIKE '%REAL%' OR type LIKE '%FLOA%' OR type LIKE '%DOUB%')";

class Writing final : public WriteSession {
 public:
  explicit Writing(const Address& address) : connection_(address) {}

  Table begin(const TableName& table) override {
    // Foreign keys are checked, but only at the end, so the order of rows does not matter. A commit
    // removes the journal, and only EXTRA syncs that.
    for (const char* statement : {"PRAGMA synchronous = EXTRA", "PRAGMA foreign_keys = ON",
                                  "BEGIN IMMEDIATE", "PRAGMA defer_foreign_keys = ON"}) {
      connection_.texts(statement);
    }
    return {
        .columns = Prepared(connection_, sql_.select("*", {.from = sql_.table(table)})).columns(),
        .generated = connection_.texts(
            "SELECT name FROM pragma_table_xinfo(?) WHERE hidden IN (2, 3)", {table.name}),
        .primary_key = connection_.primary_key(table)};
  }

  std::string cascades_to(const TableName& table) override {
    const std::vector<std::string> followers = connection_.texts(
        "SELECT t.name FROM sqlite_master t, pragma_foreign_key_list(t.name) k WHERE t.type = "
        "'table' AND k.\"table\" = ?1 COLLATE NOCASE AND t.name <> ?1 COLLATE NOCASE AND "
        "k.on_delete NOT IN ('NO ACTION', 'RESTRICT')",
        {table.name});
    return followers.empty() ? "" : followers.front();
  }

  bool delete_rows(const TableName& table) override {
    connection_.texts("DELETE FROM " + sql_.table(table));
    return connection_.texts(fmt::format("SELECT 1 FROM {} LIMIT 1", sql_.table(table))).empty();
  }

  void start_rows(const InsertPlan& plan) override {
    types_ = plan.columns.types;
    is_upsert_ = !plan.key.empty();
    const std::vector<std::string> numeric = connection_.texts(numeric_columns, {plan.table.name});
    for (std::size_t column = 0; column < types_.size(); ++column) {
      if (types_[column].type == Type::text &&
          std::ranges::contains(numeric, plan.columns.names[column])) {
        converting_.push_back(column);
      }
    }
    insert_ = std::make_unique<Prepared>(
        connection_, Statement{.text = sql_.insert(plan.table, plan.columns.names) +
                                       sql_.on_conflict(plan.columns.names, plan.key)});
  }

  void write(std::string_view rows) override {
    counter_.for_each(rows, types_.size(), [&](std::span<const Value> row) {
      for (const std::size_t column : converting_) check_exact(text_of(row[column]).value_or(""));
      for (std::size_t column = 0; column < row.size(); ++column) {
        insert_->bind(column, text_of(row[column]), types_[column].type);
      }
      const int changes = connection_.total_changes();
      insert_->step();
      if (is_upsert_ || connection_.total_changes() != changes) return;
      fail(ErrorCode::bad_input,
           "{}: a trigger or ON CONFLICT IGNORE of the table dropped this row; leave it out, or "
           "use --export-mode upsert",
           connection_.address().shown);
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
  /// The columns that get texts, of which SQLite makes numbers if it can.
  std::vector<std::size_t> converting_;
  bool is_upsert_ = false;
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
