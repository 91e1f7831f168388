#include "rows/database/odbc/dialect.h"

#include "base/error.h"
#include "base/text.h"
#include "rows/database/postgres/server.h"

namespace howdah::rows::database::odbc {
namespace {

Dialect psqlodbc() {
  // The protocol's last digit undoes only the statement that failed, and not the settings too.
  Dialect dialect{.family = Family::postgres,
                  .defaults =
                      "UseDeclareFetch=1;Fetch=1000;BoolsAsChar=0;LFConversion=0;"
                      "NumericAs=2;BatchSize=1000;KeepaliveTime=30;KeepaliveInterval=10",
                  .settings = "Protocol=7.4-2;CvtNullDate=0"};
  const std::string script = postgres::transaction_settings();
  const std::size_t last = script.rfind(';');
  // The driver puts a query into a cursor, so that goes alone.
  dialect.statements = {script.substr(0, last), script.substr(last + 1)};
  return dialect;
}

Dialect mysql(bool is_mariadb_driver) {
  // A driver that connects again goes on in a new transaction. A lax server cuts a value to fit,
  // and any takes an id of 0 for the wish to have one drawn.
  return {.family = Family::mysql,
          .defaults = is_mariadb_driver ? "NO_CACHE=1;FORWARDONLY=1" : "NO_CACHE=1",
          .settings = is_mariadb_driver ? "AUTO_RECONNECT=0;CHARSET=utf8mb4" : "AUTO_RECONNECT=0",
          .statements = {fmt::format(
              "SET sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES', "
              "'NO_AUTO_VALUE_ON_ZERO'), sql_select_limit = 18446744073709551615, "
              "lock_wait_timeout = {}",
              lock_timeout.count())},
          .reads_text_as_bytes = is_mariadb_driver};
}

}  // namespace

Dialect dialect_of(std::string_view driver) {
  const std::string name = to_lower(driver);
  if (name.contains("psqlodbc")) return psqlodbc();
  if (name.contains("myodbc") || name.contains("maodbc")) return mysql(name.contains("maodbc"));
  // Else the decimal point is that of NLS_LANG.
  if (name.contains("sqora")) return {.family = Family::oracle, .defaults = "NUM=US"};
  // Else the server cuts long values to the "text size" of freetds.conf.
  if (name.contains("tdsodbc")) return {.statements = {"SET TEXTSIZE 2147483647"}};
  return {.family = name.contains("sqlite") ? Family::sqlite : Family::other};
}

}  // namespace howdah::rows::database::odbc
