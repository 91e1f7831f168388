// What every client of the SDK is made with: our transport, no retries, and a login.
#pragma once

#include <azure/core/credentials/credentials.hpp>
#include <azure/core/internal/client_options.hpp>
#include <memory>

#include "store/azure/azure_module.h"
#include "store/cloud/transport.h"

namespace howdah::azure {

/// Calls made with these options throw cloud::Failed where the SDK would retry.
void use_transport(Azure::Core::_internal::ClientOptions& options,
                   std::shared_ptr<cloud::Transport> transport);

/// Null for a shared key or a SAS.
std::shared_ptr<Azure::Core::Credentials::TokenCredential> make_token_source(
    const Login& login, const std::shared_ptr<cloud::Transport>& transport);

}  // namespace howdah::azure
