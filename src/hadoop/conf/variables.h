#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace howdah::hadoop {

/// Gives a setting's value before expansion.
using RawSettings = std::function<std::optional<std::string>(std::string_view key)>;

/// Expands `${name}` by Hadoop's rules. A name is `env.X`, `env.X-default`, `env.X:-default`, one
/// of Java's system properties, a setting, or a default of Hadoop's that site files refer to.
/// Expansion stops at the first unknown name. Nothing if it needs 20 substitutions or more.
std::optional<std::string> expand_variables(const std::string& text, const RawSettings& settings);

}  // namespace howdah::hadoop
