// The globs of Hadoop's shell, which docs/commands/dfs.md describes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/glob/matcher.h"

namespace howdah {

struct HadoopGlob {
  GlobTokens tokens;
  bool has_wildcard = false;
};

/// The pattern for one name. Throws `usage` if it is malformed.
HadoopGlob parse_hadoop_glob(std::string_view pattern);

/// `pattern` with the groups that hold a '/' spread out, so that each result can be matched name by
/// name. Throws `limit` if they are too many.
std::vector<std::string> spread_hadoop_glob(std::string_view pattern);

/// `pattern` with each character that a backslash quotes standing alone.
std::string unquote_hadoop_glob(std::string_view pattern);

}  // namespace howdah
