// What a database behind ODBC says about a table.
#pragma once

#include <string>
#include <vector>

#include "rows/database/odbc/connection.h"
#include "rows/database/postgres/server.h"

namespace howdah::rows::database::odbc {

/// For a connection of `Family::postgres`, which must outlive it.
postgres::Server postgres_server(Connection& connection);

/// Empty if it has none, or the driver cannot tell.
std::vector<std::string> primary_key_of(Connection& connection, const TableName& table);

/// As `WriteSession::cascades_to`. Throws if the driver cannot tell.
std::string cascades_from(Connection& connection, const TableName& table);

/// Throws `unsupported` if a rollback would leave the table changed.
void check_transactional(Connection& connection, const TableName& table);

}  // namespace howdah::rows::database::odbc
