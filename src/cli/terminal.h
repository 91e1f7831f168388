#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace howdah::cli {

/// Whether `fd` is a terminal that takes escape sequences, and NO_COLOR does not forbid colour.
bool shows_color(int fd);

/// Whether `fd` is a terminal on which a line can be redrawn, and this process is in its
/// foreground.
bool shows_progress(int fd);

/// In columns; 80 if it is not known.
std::size_t terminal_width(int fd);

/// `text` in a style such as "1" (bold) or "36" (cyan), if `color`.
std::string styled(std::string_view text, std::string_view style, bool color);

/// As `terminal_safe`, but tabs and line ends stay.
std::string terminal_safe_lines(std::string_view text);

}  // namespace howdah::cli
