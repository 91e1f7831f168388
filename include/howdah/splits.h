#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "howdah/client.h"

namespace howdah {

struct SplitsOptions {
  /// The directory of files, or one file. It and the next three choose files as for `extract`.
  std::string path;
  bool hidden = false;
  bool recursive = false;
  std::vector<std::string> globs;
  /// That of files with a custom codec, which stay whole.
  std::string codec_extension;
  /// The most partitions to make, up to a million. With 0, one for each 128 MiB.
  unsigned parts = 0;
};

/// A share of a table's files for one worker.
struct Split {
  /// A range of a file's stored bytes. Its edges need not be those of rows.
  struct Piece {
    /// In full, with scheme and authority.
    std::string path;
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
  };

  /// In the order that `extract` reads them.
  std::vector<Piece> pieces;
  std::uint64_t bytes = 0;
  /// Those that hold all of it; if none does, the three that hold most, best first. Empty where the
  /// store does not say.
  std::vector<std::string> hosts;
  std::vector<std::string> racks;
};

struct SplitsResult {
  /// In full, with scheme and authority.
  std::string path;
  /// In the order of their first pieces. Each byte of each file is in exactly one.
  std::vector<Split> splits;
};

/// Divides a directory's files into partitions of even size, each on one node where that can be
/// done, and else in one rack. Files that cannot be read from the middle stay whole. Throws Error.
SplitsResult splits(const Client& client, const SplitsOptions& options);

}  // namespace howdah
