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

/// Prints the result of a body that had no message.
void print_result(Output& results, const WriteResult& result);

}  // namespace howdah::writing
