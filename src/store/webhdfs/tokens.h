#pragma once

#include <memory>
#include <string_view>

#include "store/store_request.h"
#include "store/token_issuer.h"

namespace howdah::webhdfs {

inline constexpr std::string_view plain_token_kind = "WEBHDFS delegation";
inline constexpr std::string_view tls_token_kind = "SWEBHDFS delegation";

/// `request` must give its identity for as long as the issuer lives.
std::unique_ptr<TokenIssuer> make_token_issuer(const StoreRequest& request);

}  // namespace howdah::webhdfs
