#pragma once

#include <string>

#include "hadoop/client/settings.h"
#include "ops/doctor/examination.h"

namespace howdah {

/// Logs in to one nameservice, and probes its NameNodes, `path`, DataNodes and KMS. Unless
/// `path_was_given`, that the path is missing is only a warning.
void check_servers(Examination& examination, hadoop::Settings settings, const std::string& path,
                   bool path_was_given);

}  // namespace howdah
