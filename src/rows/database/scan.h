#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "rows/database/session.h"

namespace howdah::rows::database {

/// One statement whose rows are wanted.
struct Scan {
  Statement statement;
  /// If set, the rows are those of the cursor that it makes from the statement's.
  std::function<std::unique_ptr<Cursor>(std::unique_ptr<Cursor>)> filter;
};

/// The rows of all `scans`. One session reads them in order. Several read at once, on threads of
/// their own, and their rows come as they arrive. `columns` must outlive the cursor.
std::unique_ptr<Cursor> run_scans(std::vector<std::unique_ptr<ReadSession>> sessions,
                                  std::vector<Scan> scans, const Columns& columns);

}  // namespace howdah::rows::database
