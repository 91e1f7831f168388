// The drivers, and what they share.
#pragma once

#include <memory>
#include <string_view>

#include "rows/database/session.h"

namespace howdah::rows::database {

std::unique_ptr<ReadSession> read_postgres(const Address& address);
std::unique_ptr<ReadSession> read_sqlite(const Address& address);
std::unique_ptr<ReadSession> read_odbc(const Address& address);

std::unique_ptr<WriteSession> write_postgres(const Address& address);
std::unique_ptr<WriteSession> write_sqlite(const Address& address);
std::unique_ptr<WriteSession> write_odbc(const Address& address);

/// For a SQLSTATE of PostgreSQL or ODBC.
ErrorCode code_of_state(std::string_view state);

/// A decimal, with no limit unless `precision` and `scale` make a plain one.
ColumnType decimal_type(long precision, long scale);

Error connect_timed_out(const Address& address);
/// For a commit that ended with `cause`, and may have happened all the same.
Error unsettled_commit(const Error& cause);

}  // namespace howdah::rows::database
