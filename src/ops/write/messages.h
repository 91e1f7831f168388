#pragma once

#include <cstdint>
#include <functional>

#include "ops/messages/input.h"
#include "ops/messages/router.h"
#include "ops/options/binding.h"
#include "ops/write/declaration.h"
#include "ops/write/targets.h"

namespace howdah::writing {

/// Writes the messages or lines of `input` as they arrive, and prints a result for each once it is
/// safe. `on_written` hears the size of each body that was written.
void write_messages(const Resolver& resolve, Binding<WriteStepOptions>& options, LineInput& input,
                    MessageRouter& router, const std::function<void(std::uint64_t)>& on_written);

/// Prints where a message would go, or each line of `input`, and writes nothing.
void preview(Targets& targets, const WriteOptions& options, const Message& message,
             Output& results);
void preview_lines(Targets& targets, Binding<WriteStepOptions>& options, LineInput& input,
                   MessageRouter& router);

/// Prints the result of a single body, with the headers of `message`.
void print_result(Output& results, const WriteResult& result, const Message& message);

}  // namespace howdah::writing
