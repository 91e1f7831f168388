// What `--verbose` tells. A line is made only while someone listens. Modules have no listener, so
// their hosts speak for them.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <string_view>
#include <utility>

namespace howdah {

/// While it lives, `listener` is given the lines of every thread, one at a time.
class LogScope {
 public:
  explicit LogScope(std::function<void(std::string_view)> listener);
  ~LogScope();
  LogScope(const LogScope&) = delete;
  LogScope& operator=(const LogScope&) = delete;

  [[nodiscard]] static bool is_open();
  static void send(std::string_view line);
};

/// Name files, servers and keys, and never a setting's value, which may be a secret.
template <class... Arguments>
void log_line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  if (!LogScope::is_open()) return;
  LogScope::send(fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace howdah
