#pragma once

#include <string>

#include "howdah/write.h"
#include "ops/options/declaration.h"

namespace howdah {

/// `WriteOptions`, and how messages are read from text.
struct WriteStepOptions : WriteOptions {
  /// Each line of the input is a body, and the keys of a JSON line are its headers.
  bool lines = false;
  std::string body_key = "body";
};

const Declaration<WriteStepOptions>& write_declaration();

}  // namespace howdah
