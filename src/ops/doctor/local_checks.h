// The doctor's checks of this machine's side: files, settings and who the client is.
#pragma once

#include <optional>

#include "connection/connections.h"
#include "hadoop/conf/configuration.h"
#include "hadoop/identity.h"
#include "ops/doctor/examination.h"

namespace howdah {

/// None if it does not load; what was read until then is reported all the same.
std::optional<hadoop::Configuration> check_configuration(Examination& examination,
                                                         const ClusterSource& source);

std::optional<hadoop::Identity> check_identity(Examination& examination,
                                               const ClusterSource& source,
                                               const hadoop::Configuration& configuration);

/// Logs in, and returns whether that worked.
bool check_ticket(Examination& examination, hadoop::KerberosLogin& login);

void check_token(Examination& examination, const hadoop::Token& token);

}  // namespace howdah
