#pragma once

#include <memory>
#include <span>

#include "store/store.h"

namespace howdah {

/// The tokens of all of a view's `targets`; null if none of them has any.
std::unique_ptr<TokenIssuer> joint_token_issuer(std::span<const std::shared_ptr<Store>> targets);

}  // namespace howdah
