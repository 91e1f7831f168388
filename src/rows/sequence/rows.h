// SequenceFiles whose records are rows of text.
#pragma once

#include <memory>
#include <string>

#include "rows/bytes/source.h"
#include "rows/sequence/records.h"
#include "rows/text/layout.h"

namespace howdah::rows {

/// The rows that `records` gives, each with a line end. They are decompressed in parallel. Throws
/// `unsupported` if the classes hold no rows; reading throws for a record that is not one row.
std::unique_ptr<Source> sequence_text(std::unique_ptr<sequence::RecordReader> records,
                                      const std::string& name, const Layout& layout);

/// The same for a whole file.
std::unique_ptr<Source> sequence_text(std::unique_ptr<Source> file, const std::string& name,
                                      const Layout& layout);

}  // namespace howdah::rows
