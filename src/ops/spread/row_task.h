#pragma once

#include "ops/spread/sheet.h"

namespace howdah::spread {

/// One attempt at a task of an extract or a load. An error that would come again is reported and
/// not thrown, since only the driver can tell whether a wrong guess caused it.
void run_row_task(const Sheet& job, const Sheet& task, SheetWriter& report);

}  // namespace howdah::spread
