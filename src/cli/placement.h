#pragma once

#include <functional>
#include <string_view>

#include "howdah/client.h"
#include "ops/messages/router.h"
#include "ops/state/given_files.h"

namespace howdah::cli {

/// What a job gives a command, in place of what the process would.
struct Placement {
  Client client;
  int input = 0;
  bool reads_messages = false;
  /// What fills the templates of a step that reads no messages.
  Message headers;
  /// Takes JSON Lines.
  Output* results = nullptr;
  /// Takes any other text, such as rows.
  Output* text = nullptr;
  MessageRouter::Hooks hooks;
  /// The job saves these, once the steps downstream have succeeded.
  OpenState open_state;
  std::function<void(std::string_view)> note;
};

}  // namespace howdah::cli
