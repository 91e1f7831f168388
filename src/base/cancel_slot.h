// A module has its own copy of this layer, and so would have its own current token.
#pragma once

#include <stop_token>

namespace howdah {

/// Gives the place of the calling thread's current token.
using CancelSlot = std::stop_token& (*)();

CancelSlot cancel_slot();

/// Makes this copy of the layer use another's tokens. Call it before anything waits.
void adopt_cancel_slot(CancelSlot slot);

}  // namespace howdah
