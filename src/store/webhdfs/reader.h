#pragma once

#include <memory>
#include <string>

#include "store/reader.h"
#include "store/webhdfs/entries.h"

namespace howdah::webhdfs {

/// A DataNode looks up ten blocks as it opens a file, and later ones by the file's name again.
inline constexpr std::uint64_t blocks_known_at_once = 8;

/// Gives `sink` this range of a file, and goes on from the next byte when a connection is lost.
void read_range(Service& service, const PinnedFile& file, std::uint64_t offset,
                std::uint64_t length, const ByteSink& sink);

/// `url` is for errors.
std::unique_ptr<Reader> open_file(std::shared_ptr<Site> site, PinnedFile file, std::string url);

}  // namespace howdah::webhdfs
