// The parts of `info` that the command line and tests use.
#pragma once

#include <functional>
#include <memory>

#include "base/message.h"
#include "base/output.h"
#include "howdah/info.h"
#include "ops/options/declaration.h"
#include "store/store.h"

namespace howdah {

const Declaration<InfoOptions>& info_declaration();

/// `info` on a path that is resolved already. `progress` hears what `InfoVisitor::counted` does.
InfoResult summarize(const Location& root, const InfoOptions& options, InfoVisitor& visitor,
                     const std::function<void(const Entry&)>& progress = {});

/// Throws `usage` if the options and the format do not go together.
void check_info_layout(const InfoOptions& options, InfoFormat format);

/// A visitor that prints one tree to `out`. Lines of JSON carry the headers of `message`.
std::unique_ptr<InfoVisitor> make_info_printer(const InfoOptions& options, InfoFormat format,
                                               Output& out, const Message& message);

}  // namespace howdah
