#include <fmt/ranges.h>

#include <algorithm>

#include "base/backoff.h"
#include "base/time.h"
#include "rows/database/drivers.h"
#include "rows/database/postgres/connection.h"

namespace howdah::rows::database {
namespace postgres {
namespace {

constexpr std::string_view application = "howdah load";
constexpr std::string_view start_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

/// The relations that this transaction has read, whether by name or through views and partitions.
/// Lower object ids are the system's.
constexpr std::string_view with_relations =
    "WITH locks AS (SELECT * FROM pg_catalog.pg_locks), used AS (SELECT relation FROM locks WHERE "
    "pid = pg_backend_pid() AND locktype = 'relation' AND relation >= 16384) ";

/// Those that were emptied, rewritten or swapped after the snapshot, to which they look empty.
constexpr std::string_view rewritten =
    "SELECT relation FROM used LEFT JOIN pg_catalog.pg_class c ON c.oid = relation WHERE c.oid IS "
    "NULL OR relfilenode <> pg_relation_filenode(relation)";

/// The transactions that write to those relations (a vacuum locks indexes as a writer does) or have
/// drawn from their sequences, and, for a column of times ($1), those that could still store a
/// now() up to it. Where the time has no zone, two days make up for that. A start that this user
/// may not see counts as early.
constexpr std::string_view writers = R"(
SELECT CASE WHEN pid IS NULL THEN 'a prepared transaction'
       ELSE format('process %s (transaction %s)', pid, virtualtransaction) END
FROM locks WHERE pid IS DISTINCT FROM pg_backend_pid() AND (
  mode = 'RowExclusiveLock'
    AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())
    AND relation IN (
      SELECT relation FROM used
      UNION SELECT objid FROM pg_catalog.pg_depend JOIN used ON refobjid = relation
        JOIN pg_catalog.pg_sequence ON seqrelid = objid
      UNION SELECT refobjid FROM pg_catalog.pg_attrdef d JOIN used ON adrelid = relation
        JOIN pg_catalog.pg_depend ON objid = d.oid)
    AND relation NOT IN (SELECT indexrelid FROM pg_catalog.pg_index)
  OR $1 <> '' AND locktype = 'virtualxid' AND granted AND pid IN (
      SELECT pid FROM pg_catalog.pg_stat_activity
      WHERE datname = current_database() AND usesysid IS NOT NULL
        AND application_name NOT IN ('howdah load', 'pg_dump')
        AND (xact_start - $2::interval > nullif($1, '')::timestamptz) IS NOT TRUE))
GROUP BY 1)";

/// The sequence behind the identity or the default of column $2 in table $1, if it has a cache.
constexpr std::string_view cached_sequence = R"(
SELECT seqrelid::regclass FROM pg_catalog.pg_sequence, pg_catalog.pg_attribute
WHERE seqcache > 1 AND attrelid = $1::regclass AND attname = $2 AND seqrelid IN (
  SELECT objid FROM pg_catalog.pg_depend WHERE refobjid = attrelid AND refobjsubid = attnum
  UNION SELECT refobjid FROM pg_catalog.pg_attrdef d JOIN pg_catalog.pg_depend ON objid = d.oid
    AND classid = d.tableoid WHERE adrelid = attrelid AND adnum = attnum))";

class CopyCursor final : public Cursor {
 public:
  explicit CopyCursor(Connection& connection) : connection_(connection) {}
  std::size_t fetch(Buffer& text) override { return connection_.fetch(text); }

 private:
  Connection& connection_;
};

class Reading final : public ReadSession {
 public:
  explicit Reading(const Address& address) : connection_(address, application) {}

  [[nodiscard]] Sql sql() const override { return postgres::sql; }
  [[nodiscard]] std::string identity() const override { return connection_.identity(); }
  [[nodiscard]] std::string product() const override {
    return "PostgreSQL " + connection_.setting("server_version");
  }

  Columns begin(const std::string& query) override {
    query_ = query;
    for (int tries = 0; tries < 5; ++tries) {
      connection_.begin(start_reading);
      // This also takes the locks, but only after the snapshot.
      const Reply reply = connection_.query("SELECT * FROM " + as_subquery(query) + " LIMIT 0");
      if (connection_.query(fmt::format("{}{}", with_relations, rewritten)).text().empty()) {
        return reply.columns();
      }
      connection_.query("ROLLBACK");
    }
    fail(ErrorCode::busy, "{}: the table is being emptied or replaced again and again",
         connection_.address().shown);
  }

  void check_whole(const TableName& table) override { connection_.server().check_whole(table); }

  std::unique_ptr<Cursor> read(const Statement& statement, const Columns& /*columns*/) override {
    connection_.query(fmt::format("COPY ({}\n) TO STDOUT", statement.text));
    return std::make_unique<CopyCursor>(connection_);
  }

  std::vector<Scalar> scalars(const Statement& statement) override {
    const Reply reply = connection_.query(statement.text);
    const Type type = reply.columns().types.at(0).type;
    std::vector<Scalar> values;
    for (std::string& text : reply.texts())
      values.push_back({.text = std::move(text), .type = type});
    return values;
  }

  std::vector<std::string> primary_key(const TableName& table) override {
    return connection_.primary_key(table);
  }

  std::unique_ptr<ReadSession> join() override {
    const std::string snapshot = export_snapshot();
    auto other = std::make_unique<Reading>(connection_.address());
    other->import_snapshot(snapshot);
    return other;
  }

  std::string export_snapshot() override {
    if (snapshot_.empty()) snapshot_ = connection_.query("SELECT pg_export_snapshot()").text();
    return snapshot_;
  }

  void import_snapshot(const std::string& snapshot) override {
    connection_.begin(
        fmt::format("{}; SET TRANSACTION SNAPSHOT {}", start_reading, literal(snapshot)));
  }

  std::string sample_of(const TableName& table) override {
    constexpr double sample_bytes = 4 << 20;
    std::string name = sql().table(table);
    // Null unless it is made of tables alone: views and foreign tables cannot be sampled.
    const std::string size =
        connection_
            .query(
                "WITH RECURSIVE tree(id) AS (SELECT $1::regclass::oid UNION SELECT inhrelid FROM "
                "pg_catalog.pg_inherits JOIN tree ON inhparent = id) SELECT "
                "sum(pg_relation_size(id)) FROM tree JOIN pg_catalog.pg_class c ON c.oid = id "
                "HAVING bool_and(relkind IN ('r', 'm', 'p'))",
                {name})
            .text();
    if (size.empty() || std::stod(size) <= sample_bytes) return name;
    return fmt::format("{} TABLESAMPLE SYSTEM ({})", name, 100 * sample_bytes / std::stod(size));
  }

  void check_rising(const TableName& table, const std::string& column) override {
    const std::string sequence =
        connection_.query(std::string(cached_sequence), {sql().table(table), column}).text();
    if (sequence.empty()) return;
    fail(ErrorCode::unsupported,
         "{}: {} comes from {}, of which each session caches values, so new rows may fall below "
         "the mark; set its CACHE to 1, or accept that with --wait-for-writers 0",
         connection_.address().shown, column, sequence);
  }

  void await_writers(const Scalar& top, Duration patience) override {
    const Deadline deadline = Clock::now() + patience;
    const bool is_standby = connection_.query("SELECT pg_is_in_recovery()").text() == "t";
    const auto list = [&] { return is_standby ? open_on_primary() : open_writers(top); };
    if (is_standby)
      horizon_ = connection_.query("SELECT txid_snapshot_xmax(txid_current_snapshot())").text();
    std::vector<std::string> awaited = list();
    Backoff pauses(Duration(5), Duration(500), patience);
    while (!awaited.empty()) {
      if (Clock::now() > deadline || !pauses.sleep()) {
        fail(ErrorCode::busy,
             "{}: rows below the new mark may yet come from {}, still open after {}; nothing was "
             "loaded: run again later, or raise --wait-for-writers",
             connection_.address().shown, fmt::join(awaited, ", "), format_duration(patience));
      }
      const std::vector<std::string> open = list();
      std::erase_if(awaited, [&](const auto& each) { return !std::ranges::contains(open, each); });
    }
    connection_.query("ROLLBACK");
    const std::string query = query_;
    begin(query);
  }

 private:
  std::vector<std::string> open_writers(const Scalar& top) {
    const bool is_time =
        top.type == Type::date || top.type == Type::timestamp || top.type == Type::timestamp_tz;
    connection_.query("SELECT pg_stat_clear_snapshot()");
    return connection_
        .query(fmt::format("{}{}", with_relations, writers),
               {is_time ? top.text : "", top.type == Type::timestamp_tz ? "1 s" : "2 days"})
        .texts();
  }

  /// A standby knows only which transactions have written something, and not where.
  std::vector<std::string> open_on_primary() {
    connection_.query("ROLLBACK");
    connection_.begin(start_reading);
    return connection_
        .query(
            "SELECT 'a transaction on the primary' WHERE "
            "txid_snapshot_xmin(txid_current_snapshot()) < $1::bigint",
            {horizon_})
        .texts();
  }

  Connection connection_;
  std::string query_;
  std::string snapshot_;
  /// The first transaction id that is too late to matter.
  std::string horizon_;
};

}  // namespace
}  // namespace postgres

std::unique_ptr<ReadSession> read_postgres(const Address& address) {
  return std::make_unique<postgres::Reading>(address);
}

}  // namespace howdah::rows::database
