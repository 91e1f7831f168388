// What a state file notes of a file's content, to tell later whether it has only grown.
// docs/state-files.md has the forms, which are stored and must not change.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "store/reader.h"

namespace howdah {

enum class Sampled : std::uint8_t { ends, all };

/// The sample of the first `size` bytes of `file`. Nothing if that no longer starts with the
/// `old_size` bytes of which `old`, unless it is empty, is the sample.
std::optional<std::string> next_sample(Reader& file, std::uint64_t size, Sampled how,
                                       const std::string& old, std::uint64_t old_size);

}  // namespace howdah
