// The properties by which our files keep a type that Parquet's readers lack. See docs/parquet.md.
#pragma once

#include <string_view>

namespace howdah::rows::parquet {

inline constexpr std::string_view version_key = "howdah.version";
inline constexpr std::string_view marks_version = "1";
/// Followed by the name of a string column. Its value is the name of the column's true type.
inline constexpr std::string_view type_key = "howdah.type.";

}  // namespace howdah::rows::parquet
