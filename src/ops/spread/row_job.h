// The driver of an extract or a load. Both end as a load does: the parts of one attempt at each
// task are committed together.
#pragma once

#include "ops/spread/job.h"

namespace howdah::spread {

void drive_extract(Job& job, SheetWriter& results);
void drive_load(Job& job, SheetWriter& results);

}  // namespace howdah::spread
