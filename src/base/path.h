// Paths inside a store: absolute, separated by '/', and literal. "Normal" means with no empty,
// "." or ".." part and no final '/', except for the root "/".
#pragma once

#include <string>
#include <string_view>

namespace howdah {

/// The normal form of an absolute path, by its text alone. ".." at the root stays at the root.
std::string normalize_path(std::string_view path);

/// `directory` and `relative` with one '/' between them. If either is empty, the other.
std::string join_path(std::string_view directory, std::string_view relative);

/// The parent of a normal path; the root is its own parent.
std::string_view parent_path(std::string_view path);

/// The last part of a normal path; empty for the root.
std::string_view base_name(std::string_view path);

/// Whether normal `path` is `ancestor` or lies below it, comparing whole parts.
bool is_within(std::string_view path, std::string_view ancestor);

}  // namespace howdah
