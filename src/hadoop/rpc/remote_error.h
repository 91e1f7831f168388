#pragma once

#include <cstdint>
#include <string_view>

#include "howdah/error.h"

namespace howdah::hadoop {

/// The Error for a server's exception, given its class and its text with the stack trace.
Error remote_error(std::string_view exception, std::string_view trace);

/// Whether the server threw this class, named without its package.
bool is_remote(const Error& error, std::string_view class_name);

/// What to do about a call that the server turned down.
enum class Remedy : std::uint8_t {
  none,
  try_later,
  try_another_server,
  /// A router has lost its NameNodes, perhaps after passing the call on.
  try_another_router,
};

Remedy remedy_for(const Error& error);

}  // namespace howdah::hadoop
