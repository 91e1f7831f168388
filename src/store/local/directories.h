#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace howdah::local {

/// Returns once the names that are in the directory now are on disk. Threads that ask at the same
/// time share one sync. It settles a change that has been made, so it cannot be cancelled.
void sync_directory(std::string_view path);

/// See Store::make_directories.
void make_directories(const std::string& path, std::uint16_t permissions);

/// Makes the directories above `path`. A file in the place of one is `not_a_directory`.
void make_parents(const std::string& path, std::uint16_t permissions = 0777);

}  // namespace howdah::local
