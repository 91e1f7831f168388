// The SDK's requests and logins over our transport.
//
// Its public Client cannot be cancelled, hides pages, and lets variables override an endpoint. So
// this module uses the layer below, whose API may change between releases: the version is pinned.
#pragma once

#include <google/cloud/internal/rest_client.h>

#include <memory>

#include "store/gcs/gcs_module.h"

namespace howdah::gcs {

/// Its calls throw cloud::Failed, also for a status that is not a success.
std::shared_ptr<google::cloud::rest_internal::RestClient> make_rest_client(
    const Settings& settings);

}  // namespace howdah::gcs
