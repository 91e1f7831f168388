#include "rows/database/postgres/server.h"

#include "base/error.h"

namespace howdah::rows::database::postgres {
namespace {

/// A deletion reaches the table's partitions and children, and what a view or a rule names.
constexpr std::string_view followers = R"(
WITH RECURSIVE edges(above, below, inherits) AS (
  SELECT inhparent, inhrelid, true FROM pg_catalog.pg_inherits
  UNION ALL SELECT ev_class, refobjid, false FROM pg_catalog.pg_rewrite r
    JOIN pg_catalog.pg_depend ON classid = r.tableoid AND objid = r.oid
    WHERE ev_type IN ('1', '4') AND refclassid = 'pg_catalog.pg_class'::regclass
), tree(id, is_own) AS (
  SELECT $1::regclass::oid, true
  UNION SELECT below, is_own AND inherits FROM edges JOIN tree ON above = id)
SELECT conrelid::regclass::text FROM pg_catalog.pg_constraint JOIN tree ON confrelid = id
WHERE confdeltype IN ('c', 'n', 'd') AND conrelid <> confrelid
  AND conrelid NOT IN (SELECT id FROM tree WHERE is_own))";

}  // namespace

std::string transaction_settings() {
  // All is local to the transaction, so nothing stays behind on a pooler's connection. The last
  // four are changed only where the server has them and they are lax. The very last stops a
  // statement whose client has been killed, and is an error on Windows.
  return fmt::format(R"(SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres;
SET LOCAL TimeZone = 'UTC'; SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3;
SET LOCAL array_nulls = on; SET LOCAL xmloption = content;
SET LOCAL standard_conforming_strings = on; SET LOCAL synchronize_seqscans = off;
SELECT set_config(name, wanted, true) FROM (VALUES
  ('idle_in_transaction_session_timeout', '%', '0'),
  ('lock_timeout', '0', '{}s'),
  ('synchronous_commit', 'off', 'local'),
  ('client_connection_check_interval', CASE WHEN version() ~ 'linux' THEN '0' END, '1s')
) howdah(name, lax, wanted) JOIN pg_catalog.pg_settings USING (name) WHERE setting LIKE lax)",
                     lock_timeout.count());
}

std::string Server::schema_of(const TableName& table) const {
  return ask_(
      "SELECT nspname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = "
      "relnamespace WHERE c.oid = $1::regclass",
      {Sql().table(table)});
}

void Server::check_whole(const TableName& table) const {
  const std::string name = Sql().table(table);
  const std::string unasked = ask_(
      "SELECT name FROM pg_catalog.pg_settings WHERE name = 'row_security' AND source NOT IN "
      "('client', 'user', 'database user', 'session')",
      {});
  if (unasked.empty()) return;
  if (ask_("SELECT 'yes' WHERE row_security_active($1::regclass::oid)", {name}).empty()) return;
  fail(ErrorCode::permission_denied,
       "{}: row-level security may hide rows of {} from this user; use a role with BYPASSRLS, or "
       "accept that with PGOPTIONS='-c row_security=on'",
       shown_, name);
}

std::string Server::cascades_to(const TableName& table) const {
  return ask_(followers, {Sql().table(table)});
}

void Server::check_kept(std::uint64_t sent, std::uint64_t taken) const {
  if (taken >= sent) return;
  const std::string written = ask_(
      "SELECT sum(n_tup_ins + n_tup_upd)::text FROM pg_catalog.pg_stat_xact_user_tables WHERE "
      "current_setting('track_counts')::boolean",
      {});
  if (written.empty() || std::stoull(written) >= sent) return;
  fail(ErrorCode::bad_input,
       "{}: a trigger or rule of the table dropped {} of the {} rows, so none was exported; leave "
       "those rows out, or use --export-mode upsert",
       shown_, sent - std::stoull(written), sent);
}

}  // namespace howdah::rows::database::postgres
