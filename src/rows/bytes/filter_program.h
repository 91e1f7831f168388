#pragma once

#include <sys/types.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"

namespace howdah::rows {

/// A program, run without a shell, that reads standard input and writes standard output. Dropping
/// this kills it. One thread at a time.
class FilterProgram {
 public:
  /// The first word is looked for in PATH. Errors start with `subject`, and show no other word.
  FilterProgram(std::vector<std::string> words, std::string subject);
  ~FilterProgram();
  FilterProgram(const FilterProgram&) = delete;
  FilterProgram& operator=(const FilterProgram&) = delete;

  /// Waits until the program has taken some of `input`, which is shortened, or has given some
  /// output, or has ended. Returns the size of the output. Throws if the program fails, ends before
  /// it has read all of its input, or does nothing for ten minutes.
  std::size_t exchange(std::string_view& input, std::span<char> output);
  void end_input() { input_ = {}; }
  /// Whether it has given all of its output, and succeeded.
  [[nodiscard]] bool has_ended() const { return !output_.is_open(); }

  /// Throws that the program did `what`, with the last of its standard error.
  [[noreturn]] void refuse(std::string_view what) const;

 private:
  void watch(const Descriptor& pipe, unsigned events) const;
  void keep_messages();
  int await_exit();
  void check_end();

  std::string program_;
  std::string subject_;
  pid_t pid_ = -1;
  Descriptor input_;
  /// The program's end of its input. While it is open here, a write raises no SIGPIPE, and what the
  /// program left unread can be seen.
  Descriptor unread_;
  Descriptor output_;
  Descriptor messages_;
  Descriptor events_;
  std::string last_messages_;
};

}  // namespace howdah::rows
