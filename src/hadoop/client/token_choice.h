// Which delegation token belongs to which cluster.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hadoop/identity.h"
#include "hadoop/namenode/nameservice.h"

namespace howdah::hadoop {

/// The services under which a token for this cluster may be filed. The first is the one that Java
/// looks for, and so the one to give a new token. It may ask a name server.
std::vector<std::string> token_services(const Configuration& configuration,
                                        std::string_view authority,
                                        const std::vector<NameNodeAddress>& namenodes);

/// The same for one server that is known by its address.
std::vector<std::string> token_services(const Configuration& configuration,
                                        const net::Endpoint& server);

/// The identity's token for this cluster. When acting for another user, only that user's counts.
std::optional<Token> choose_token(const Configuration& configuration, std::string_view authority,
                                  const std::vector<NameNodeAddress>& namenodes,
                                  const Identity& identity);

/// The short name of a delegation token's owner.
std::string owner_of(const Configuration& configuration, const Token& token);

}  // namespace howdah::hadoop
