// The world of a fuzzer. The linker puts these in the place of sockets, files and the random
// generator, so that no input can reach an address or a file, and each does the same every time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "net/stream.h"

namespace howdah::fuzz {

/// While it lives, the next connection is one end of a socket pair. The other end has sent `bytes`
/// and hung up, and they arrive at most `step` at a time.
class ScriptedServer {
 public:
  explicit ScriptedServer(std::string_view bytes, std::size_t step = SIZE_MAX);
  ~ScriptedServer();
  ScriptedServer(const ScriptedServer&) = delete;
  ScriptedServer& operator=(const ScriptedServer&) = delete;

  static void set_step(std::size_t step);
  static net::Endpoint endpoint() { return {.host = "server"}; }
  static net::Stream connect() { return {endpoint(), Duration(1000), Duration(1000)}; }

 private:
  Descriptor own_end_;
};

/// While it lives, these are the only files, by their paths.
class OnlyFiles {
 public:
  explicit OnlyFiles(std::map<std::string, std::string> files);
  ~OnlyFiles();
  OnlyFiles(const OnlyFiles&) = delete;
  OnlyFiles& operator=(const OnlyFiles&) = delete;
};

}  // namespace howdah::fuzz
