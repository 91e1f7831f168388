#pragma once

#include "cli/invocation.h"
#include "cli/job/job.h"

namespace howdah::cli {

/// The headers of `--set`, each "KEY=VALUE". Throws `usage`.
Message headers_from(const std::vector<std::string>& settings);

/// Throws `usage` for a key of `--set` that the job does not use, if it looks like one that is left
/// to its default: `--set agee=90d` must not delete by `${age=30d}`.
void check_spelling(const Job& job, const std::vector<std::string>& settings);

/// Checks the values of each step that is not disabled, and the connections that they name. It
/// contacts no server. Throws `configuration`, with the line.
void check_steps(const Job& job, const Message& headers, Invocation& call);

}  // namespace howdah::cli
