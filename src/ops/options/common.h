// The options that operations share.
#pragma once

#include "howdah/client.h"
#include "ops/messages/router.h"
#include "ops/options/declaration.h"

namespace howdah {

const Declaration<ClientOptions>& client_declaration();
const Declaration<MessageOptions>& message_declaration();

}  // namespace howdah
