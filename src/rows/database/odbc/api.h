#pragma once

#include <sql.h>
#include <sqlext.h>

#include <string>
#include <string_view>

#include "base/shared_library.h"

namespace howdah::rows::database::odbc {

struct Library {
  SharedLibrary library{"libodbc.so.2"};
  HOWDAH_IMPORT(SQLAllocHandle);
  HOWDAH_IMPORT(SQLBindParameter);
  HOWDAH_IMPORT(SQLCancel);
  HOWDAH_IMPORT(SQLColAttributeW);
  HOWDAH_IMPORT(SQLDescribeColW);
  HOWDAH_IMPORT(SQLDisconnect);
  HOWDAH_IMPORT(SQLDriverConnectW);
  HOWDAH_IMPORT(SQLEndTran);
  HOWDAH_IMPORT(SQLExecDirectW);
  HOWDAH_IMPORT(SQLExecute);
  HOWDAH_IMPORT(SQLFetch);
  HOWDAH_IMPORT(SQLForeignKeysW);
  HOWDAH_IMPORT(SQLFreeHandle);
  HOWDAH_IMPORT(SQLFreeStmt);
  HOWDAH_IMPORT(SQLGetData);
  HOWDAH_IMPORT(SQLGetDiagRecW);
  HOWDAH_IMPORT(SQLGetInfoW);
  HOWDAH_IMPORT(SQLMoreResults);
  HOWDAH_IMPORT(SQLNumResultCols);
  HOWDAH_IMPORT(SQLPrepareW);
  HOWDAH_IMPORT(SQLPrimaryKeysW);
  HOWDAH_IMPORT(SQLRowCount);
  HOWDAH_IMPORT(SQLSetConnectAttrW);
  HOWDAH_IMPORT(SQLSetEnvAttr);
  HOWDAH_IMPORT(SQLSetStmtAttrW);
  HOWDAH_IMPORT(SQLTablesW);
};

const Library& api();

/// UTF-16 from UTF-8, and back. Each throws `bad_input` for malformed text.
std::u16string widen(std::string_view text);
std::string narrow(std::u16string_view text);

inline SQLPOINTER as_attribute(SQLULEN number) {
  return reinterpret_cast<SQLPOINTER>(number);  // NOLINT(performance-no-int-to-ptr): ODBC's way.
}

inline SQLWCHAR* wide(char16_t* text) { return reinterpret_cast<SQLWCHAR*>(text); }

}  // namespace howdah::rows::database::odbc
