#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "store/reader.h"

namespace howdah {

/// Reads one range over one connection, under the rules of `Reader::stream`.
using RangeFetch = std::function<void(std::uint64_t offset, std::uint64_t length, const ByteSink&)>;

struct Pieces {
  std::uint64_t size = 0;
  std::size_t at_once = 0;
};

/// As `fetch`, for a server that gives one connection far less than this machine can take: pieces
/// are fetched side by side, and reach `sink` in order, on this thread. All the reads of a process
/// share 32 MiB for that; a read that finds none of it free goes on piece by piece. The range must
/// lie within the file.
void stream_side_by_side(const RangeFetch& fetch, Pieces pieces, std::uint64_t offset,
                         std::uint64_t length, const ByteSink& sink);

}  // namespace howdah
