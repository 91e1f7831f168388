#pragma once

#include <memory>
#include <string_view>

#include "rows/bytes/codec.h"

namespace howdah::rows {

/// A codec that sends each file through one run of `command`, in whichever direction it is used.
/// Quotes and backslashes group the command's words; nothing is expanded. Throws `usage`.
std::shared_ptr<const Codec> make_custom_codec(std::string_view command,
                                               std::string_view extension);

}  // namespace howdah::rows
