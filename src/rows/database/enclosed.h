#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace howdah::rows::database {

/// Takes a value from the start of `text`, which is its opening mark. It ends with `closing`, and
/// holds that mark doubled. Nothing if it does not end.
inline std::optional<std::string> take_enclosed(std::string_view& text, char closing) {
  std::string value;
  while (text.find(closing, 1) != std::string_view::npos) {
    const std::size_t end = text.find(closing, 1);
    value += text.substr(1, end - 1);
    text.remove_prefix(end + 1);
    if (!text.starts_with(closing)) return value;
    value += closing;
  }
  return std::nullopt;
}

}  // namespace howdah::rows::database
