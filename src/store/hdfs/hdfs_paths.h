// What holds for a path of HDFS, whichever protocol carries it.
#pragma once

#include <cstdint>
#include <string_view>

#include "howdah/error.h"

namespace howdah {

/// What a file in an ancestor's place means for a call.
enum class Ancestors : std::uint8_t { must_exist, are_made };

/// `error` as the Store contract has it.
Error about_path(const Error& error, std::string_view url, Ancestors ancestors);

/// The NameNode would put U+FFFD for bytes that are not UTF-8, and so act on another name.
void require_hdfs_name(std::string_view path);

}  // namespace howdah
