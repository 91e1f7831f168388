#pragma once

#include "cli/invocation.h"
#include "cli/job/job.h"

namespace howdah::cli {

/// Runs the steps of a job that has been checked, all at once, and prints the closing table. Throws
/// what stopped the job; a failure that did not is left in the report of `call`.
///
/// With `validates`, it runs only what the previews need, and nothing can be changed.
void run_job(const Job& job, const Message& headers, bool validates, Invocation& call);

}  // namespace howdah::cli
