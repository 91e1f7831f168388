#pragma once

#include <memory>
#include <string>

#include "rows/bytes/source.h"
#include "rows/table_reader.h"

namespace howdah::rows {

/// Like `open_text`, but it also gives the rows of a SequenceFile as text.
std::unique_ptr<Lookahead> open_file_text(std::unique_ptr<Source> file, const std::string& name,
                                          const ReadOptions& options);

}  // namespace howdah::rows
