// `delete` and `restore` for a stream of messages, and the lines that they print.
#pragma once

#include <functional>

#include "ops/delete/deleter.h"
#include "ops/messages/pipeline.h"
#include "ops/options/binding.h"

namespace howdah {

/// Writes a result's line: the headers of `message`, the entry and its status.
void write_delete_result(Output& results, const Message& message, const DeleteResult& result);

/// Deletes what each message names, many at once, unless it has changed since the message was made.
/// `on_result` hears of each line after it is written. With `max_files`, all of the input is read
/// and counted first.
void delete_messages(const Client& client, Binding<DeleteOptions>& options, int input_fd,
                     MessageRouter& router, const Deleter::OnResult& on_result,
                     const Deleter::OnNoMatch& on_no_match);

/// Moves back each entry that a message says was trashed. `on_restored` is given its message.
void restore_messages(const Client& client, LineInput& input, MessageRouter& router,
                      const std::function<void(const Message&)>& on_restored);

}  // namespace howdah
