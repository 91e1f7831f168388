// The doctor's report, as `doctor` and `connection test` print it.
#pragma once

#include <string>

#include "cli/invocation.h"
#include "howdah/doctor.h"

namespace howdah::cli {

/// Prints each finding as it comes, and makes the exit status 1 if one has failed.
void print_findings(Invocation& call, const DoctorOptions& options);

std::string finding_row(const Message& result);

}  // namespace howdah::cli
