#include <algorithm>
#include <charconv>

#include "base/backoff.h"
#include "rows/database/drivers.h"
#include "rows/database/postgres/connection.h"

namespace howdah::rows::database {
namespace postgres {
namespace {

constexpr std::string_view application = "howdah extract";
constexpr std::chrono::seconds settling_time{30};

/// It differs between servers and after a crash, which are the cases where the number of a
/// transaction may have been given out again.
constexpr std::string_view epoch =
    "(SELECT extract(epoch FROM stats_reset)::text FROM pg_catalog.pg_stat_archiver)";

class Writing final : public WriteSession {
 public:
  explicit Writing(const Address& address) : address_(address) {
    connection_.emplace(address, application);
  }

  Table begin(const TableName& table) override {
    const std::string name = sql.table(table);
    connection_->begin("BEGIN ISOLATION LEVEL READ COMMITTED");
    return {
        .columns = connection_->describe("SELECT * FROM " + name),
        .generated = connection_
                         ->query("SELECT attname FROM pg_catalog.pg_attribute a WHERE attrelid = "
                                 "$1::regclass AND to_jsonb(a) ->> 'attgenerated' <> ''",
                                 {name})
                         .texts(),
        .primary_key = connection_->primary_key(table)};
  }

  std::string cascades_to(const TableName& table) override {
    return connection_->server().cascades_to(table);
  }

  bool delete_rows(const TableName& table) override {
    // TRUNCATE would block readers, and show an empty table to those with an older snapshot. The
    // lock keeps out writers alone, such as a second export whose rows DELETE would not see.
    connection_->query(fmt::format("LOCK TABLE {} IN EXCLUSIVE MODE", sql.table(table)));
    connection_->query("DELETE FROM " + sql.table(table));
    return connection_->query(fmt::format("SELECT 1 FROM {} LIMIT 1", sql.table(table)))
        .text()
        .empty();
  }

  void start_rows(const InsertPlan& plan) override {
    const std::string columns = sql.list(plan.columns.names);
    std::string target = sql.table(plan.table);
    if (!plan.key.empty()) {
      connection_->query(fmt::format(
          "CREATE TEMPORARY TABLE howdah_rows ON COMMIT DROP AS SELECT {} FROM {} WITH NO DATA",
          columns, target));
      connection_->query(
          "ALTER TABLE pg_temp.howdah_rows ADD howdah_order bigint GENERATED ALWAYS AS IDENTITY "
          "(CACHE 10000)");
      merge_ = fmt::format(
          "INSERT INTO {0} ({1}) OVERRIDING SYSTEM VALUE SELECT DISTINCT ON ({2}) {1} FROM "
          "pg_temp.howdah_rows ORDER BY {2}, howdah_order DESC{3}",
          target, columns, sql.list(plan.key), sql.on_conflict(plan.columns.names, plan.key));
      // A key without a unique index is refused now, and not after all rows have been sent.
      connection_->query("EXPLAIN " + merge_);
      target = "pg_temp.howdah_rows";
    }
    copy_ = fmt::format("COPY {} ({}) FROM STDIN", target, columns);
    connection_->query(copy_);
  }

  void write(std::string_view rows) override {
    sent_ += std::ranges::count(rows, '\n');
    if (connection_->put(rows)) return;
    end_copy();
    connection_->query(copy_);
  }

  void end_rows() override {
    end_copy();
    connection_->server().check_kept(sent_, taken_);
    if (!merge_.empty()) connection_->query(merge_);
  }

  [[nodiscard]] std::optional<std::uint64_t> refused_row() const override { return refused_row_; }

  std::string transaction_id() override {
    return connection_->query(fmt::format("SELECT concat(txid_current(), '@', {})", epoch)).text();
  }

  void commit() override {
    const std::string id = transaction_id();
    const Result<Reply> reply = attempt([&] { return connection_->query("COMMIT"); });
    if (reply) return;
    if (connection_->was_refused()) throw Error(reply.error());
    const Outcome outcome = settle(id);
    if (outcome == Outcome::unknown) throw unsettled_commit(reply.error());
    if (outcome == Outcome::rolled_back) throw Error(reply.error());
  }

  Outcome outcome_of(const std::string& id) override {
    const std::size_t at = id.find('@');
    Backoff pauses(Duration(10), Duration(1000), settling_time);
    std::string status;
    do {
      status = connection_
                   ->query(fmt::format("SELECT CASE WHEN $2 = {} THEN txid_status($1) END", epoch),
                           {id.substr(0, at), id.substr(at + 1)})
                   .text();
    } while (status == "in progress" && pauses.sleep());
    if (status == "committed") return Outcome::committed;
    return status == "aborted" ? Outcome::rolled_back : Outcome::unknown;
  }

 private:
  void end_copy() {
    const Result<std::uint64_t> rows = attempt([&] { return connection_->end_put(); });
    if (rows) {
      taken_ += *rows;
      ended_ = sent_;
      return;
    }
    // The context ends with: COPY table, line 3, column name: "value"
    constexpr std::string_view before = ", line ";
    const std::string context = "\n" + rows.error().trace();
    const std::size_t start = context.find(before, context.find("\nCOPY "));
    if (start == std::string::npos || rows.error().code() != ErrorCode::bad_input) {
      throw Error(rows.error());
    }
    std::uint64_t line = 0;
    const char* const end = context.data() + context.size();
    const std::string_view rest(std::from_chars(&context[start + before.size()], end, line).ptr,
                                end);
    refused_row_ = ended_ + line;
    if (!rest.starts_with(", column ")) throw Error(rows.error());
    throw Error(ErrorCode::bad_input,
                fmt::format("{} ({})", rows.error().message(), rest.substr(2, rest.find(':') - 2)),
                rows.error().remote_type(), rows.error().trace());
  }

  /// Asks on a new connection how the transaction of the lost one ended.
  Outcome settle(const std::string& id) {
    Backoff pauses(Duration(100), Duration(2000), settling_time);
    while (true) {
      const Result<Outcome> outcome = attempt([&] {
        connection_.emplace(address_, application);
        return outcome_of(id);
      });
      if (outcome) return *outcome;
      if (!attempt([&] { return pauses.sleep(); }).value_or(false)) return Outcome::unknown;
    }
  }

  Address address_;
  std::optional<Connection> connection_;
  std::string copy_;
  /// For an upsert: moves the rows from the temporary table.
  std::string merge_;
  /// Rows: all, those before the present COPY, and those of them that the table took.
  std::uint64_t sent_ = 0;
  std::uint64_t ended_ = 0;
  std::uint64_t taken_ = 0;
  std::optional<std::uint64_t> refused_row_;
};

}  // namespace
}  // namespace postgres

std::unique_ptr<WriteSession> write_postgres(const Address& address) {
  return std::make_unique<postgres::Writing>(address);
}

}  // namespace howdah::rows::database
