#pragma once

#include <string>

#include "base/message.h"

namespace howdah::cli {

/// A result as a line for people, without its line end: whichever it has of a status, the columns
/// of an entry, a path, a place in the trash and an error.
std::string entry_row(const Message& result);

}  // namespace howdah::cli
