// Knowing a file by its name and its first bytes, so that only text is ever read as text.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "rows/bytes/source.h"

namespace howdah::rows {

/// Throws `unsupported` if the extension of `name` is that of a format or codec that is not read.
void check_extension(const std::string& name);

/// Whether a file that starts with these bytes is decompressed when it is read.
bool is_compressed(std::string_view head);

/// The text in `file`: decompressed, as UTF-8 if `encoding` is given, and without a byte order
/// mark. Throws `unsupported`, naming the format, for anything else that it recognises.
std::unique_ptr<Lookahead> open_text(std::unique_ptr<Source> file, const std::string& name,
                                     const std::string& encoding);

}  // namespace howdah::rows
