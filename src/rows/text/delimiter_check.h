#pragma once

#include <string>

#include "rows/bytes/source.h"

namespace howdah::rows {

/// For text that is about to be read with commas only because no delimiter was given. Throws
/// `bad_input`, naming the option, if its first rows seem to be split by another.
///
/// A stored file is doubted only if commas do not split it at all, so that whatever `load` wrote is
/// always read.
void check_delimiter(Lookahead& text, const std::string& name, bool is_users_file);

}  // namespace howdah::rows
