// From a client's options and the environment to what a Hadoop client needs.
#pragma once

#include "hadoop/conf/configuration.h"
#include "hadoop/identity.h"
#include "howdah/client.h"

namespace howdah {

/// The site files, then `settings`, then `fs`. Throws if a place that was named is missing.
hadoop::Configuration load_configuration(const ClientOptions& options);

hadoop::Identity choose_identity(const ClientOptions& options,
                                 const hadoop::Configuration& configuration);

}  // namespace howdah
