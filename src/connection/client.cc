#include "howdah/client.h"

#include <utility>

#include "connection/connections.h"

namespace howdah {

Client::Client(ClientOptions options)
    : connections_(std::make_shared<Connections>(std::move(options))) {}

}  // namespace howdah
