// The syntax of --glob, which docs/globs.md describes.
#pragma once

#include <cstddef>
#include <string_view>

#include "base/glob/matcher.h"

namespace howdah {

inline constexpr std::size_t max_glob_bytes = 16384;

/// One pattern, taken apart.
struct ParsedGlob {
  /// What the path must match, without the marks below.
  GlobTokens tokens;
  /// The group of a final `[!{.a,.b}]`, matching in either letter case; else empty.
  GlobTokens spared_endings;
  /// It began with '!'.
  bool excludes = false;
  /// It began with '/', and is matched against the whole path.
  bool absolute = false;
  /// It held a '/' before its end.
  bool anchored = false;
  /// It ended with '/'.
  bool only_directories = false;
};

/// Throws `usage`, naming the pattern and its fault.
ParsedGlob parse_glob(std::string_view pattern);

/// What `**/` stands for: any number of directories, or none.
GlobTokens any_directories();

}  // namespace howdah
