#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/cancel.h"
#include "base/json.h"

namespace howdah {

/// Text on its way out, gathered into few writes. For one thread at a time.
///
/// What was done must be reported, so it still writes for a short while on a cancelled thread.
/// Once a write has failed, every later one throws the same error. Nothing is written on
/// destruction: call `flush`.
class Output {
 public:
  using Sink = std::function<void(std::string_view)>;

  explicit Output(Sink sink) : sink_(std::move(sink)) {}

  /// Append to this, then call `commit`.
  std::string& buffer() { return buffer_; }
  /// Writes the buffer if it is large or the last write was a while ago. Before a long wait, call
  /// `flush`.
  void commit();
  void flush();
  /// Appends and commits. Large text is not copied.
  void write(std::string_view text);

  /// Opens the object of one line of JSON Lines. If an error cut the last line short, it is ended.
  JsonWriter begin_line();
  /// Closes that object, ends the line and commits.
  void end_line(JsonWriter& json);

 private:
  void send(std::string_view text);

  Sink sink_;
  std::string buffer_;
  Deadline due_;
  char last_sent_ = '\n';
  std::optional<Error> error_;
};

}  // namespace howdah
