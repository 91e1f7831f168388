#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/output.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/secrets.h"

namespace howdah::cli {

/// Standard output and standard error, and the progress line that shares a terminal with them.
class Console {
 public:
  Console(std::span<const std::string> arguments, const Report& report);

  /// Once its reader has gone, it throws `cancelled`.
  Output& out() { return out_; }
  [[nodiscard]] bool out_is_terminal() const { return out_is_terminal_; }
  [[nodiscard]] bool reader_has_gone() const { return reader_has_gone_; }
  [[nodiscard]] const Secrets& secrets() const { return secrets_; }

  /// Once this thread is cancelled, a reader that takes nothing is given up sooner.
  void drop_output_on_cancel() { drops_on_ = current_stop_token(); }

  /// Prints one line on standard error, without secrets or control characters.
  void note(std::string_view text);
  /// Prints lines of the program's own on standard error, as they are.
  void tell(std::string_view lines);

 private:
  void print(std::string_view text);

  Secrets secrets_;
  Progress progress_;
  bool out_is_terminal_;
  /// What goes into a pipe often reaches the terminal too, through a pager or a filter.
  bool out_may_show_;
  bool reader_has_gone_ = false;
  std::optional<std::stop_token> drops_on_;
  Output out_;
};

}  // namespace howdah::cli
