// A driver's calls block for as long as its server is silent, and so do SQLCancel and the rollback.
// These sessions therefore make each call on a thread that a clean stop can leave behind.
#pragma once

#include <memory>

#include "rows/database/session.h"

namespace howdah::rows::database::odbc {

std::unique_ptr<ReadSession> detached(std::unique_ptr<ReadSession> session);
std::unique_ptr<WriteSession> detached(std::unique_ptr<WriteSession> session);

}  // namespace howdah::rows::database::odbc
