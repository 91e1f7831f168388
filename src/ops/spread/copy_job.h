// A copy's tasks only put verified files in place, which is harmless to do twice. The driver walks,
// makes the directories, and does all that follows the files.
#pragma once

#include "ops/spread/job.h"

namespace howdah::spread {

/// A file's failure is a result.
void drive_copy(Job& job, SheetWriter& results);
void run_copy_task(const Sheet& job, const Sheet& task, SheetWriter& report);

}  // namespace howdah::spread
