#pragma once

#include <functional>
#include <memory>

#include "howdah/extract.h"
#include "ops/state/given_files.h"
#include "rows/convert.h"

namespace howdah {

/// Throws `usage` for options that do not go with `--to`, or that need it.
void check_to(const ExtractOptions& options);

struct ExportHooks {
  /// The same rows once more, to find the file and line of one that the database has refused. If it
  /// is not set, only the row's number is told.
  std::function<std::unique_ptr<rows::RowSource>()> reopen;
  /// Called when the database has taken all rows. If it throws, they are rolled back.
  std::function<void()> after_rows;
  /// If set, its additions are saved exactly if the rows are committed.
  GivenFiles* given = nullptr;
};

/// Puts the rows into the table, all or none, and counts them in `result`.
void export_rows(const ToDatabase& to, rows::RowSource& source, const rows::ConvertOptions& how,
                 const ExportHooks& hooks, ExtractResult& result);

/// Asks the database how an export ended that was cut short at its commit, if `given` tells of one.
void settle_export(const ExtractOptions& options, GivenFiles& given);

}  // namespace howdah
