#pragma once

#include <memory>
#include <string>

#include "store/reader.h"
#include "store/webhdfs/entries.h"

namespace howdah::webhdfs {

/// Gives `sink` this range of a file, and goes on from the next byte when a connection is lost.
void read_range(Service& service, const PinnedFile& file, std::uint64_t offset,
                std::uint64_t length, const ByteSink& sink);

/// `url` is for errors.
std::unique_ptr<Reader> open_file(std::shared_ptr<Site> site, PinnedFile file, std::string url);

}  // namespace howdah::webhdfs
