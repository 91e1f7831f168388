// One visitor for each kind of output. Each prints one tree, and is done when it has had the root.
#pragma once

#include <cstdint>
#include <memory>

#include "base/message.h"
#include "base/output.h"
#include "howdah/info.h"

namespace howdah {

/// For our own JSON and NiFi's two formats, in any grouping.
std::unique_ptr<InfoVisitor> make_json_printer(const InfoOptions& options, InfoFormat format,
                                               Output& out, const Message& message);

/// For `--top`, as JSON or a table.
std::unique_ptr<InfoVisitor> make_top_printer(const InfoOptions& options, InfoFormat format,
                                              Output& out, const Message& message);

/// The export format that `ncdu -f` reads.
std::unique_ptr<InfoVisitor> make_ncdu_printer(Output& out);

/// For people: a tree with bars, largest first, and a histogram of file sizes.
std::unique_ptr<InfoVisitor> make_table_printer(std::uint32_t depth, Output& out);

}  // namespace howdah
