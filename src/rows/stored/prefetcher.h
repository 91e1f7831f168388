#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "base/worker_pool.h"
#include "rows/stored/file_range.h"
#include "rows/stored/stored_file.h"
#include "rows/table_reader.h"
#include "store/store.h"

namespace howdah::rows {

/// `records` or `text` is set, or neither for a later piece of a file that cannot be cut.
struct OpenedFile {
  std::string name;
  /// Of a piece of text; `records` fills them in.
  std::unique_ptr<Edges> edges;
  std::unique_ptr<RowSource> records;
  /// As `open_text` gives it.
  std::unique_ptr<Lookahead> text;
};

/// Gives pieces of files in order, while it opens, reads and decompresses the starts of the next
/// ones in parallel. One thread at a time. What it is given must outlive it, and it what it gives.
class Prefetcher {
 public:
  Prefetcher(Store& store, const std::vector<StoredFile>& files, const std::vector<Piece>& pieces,
             const ReadOptions& options);

  /// Call it once for each piece.
  OpenedFile next();

 private:
  struct Opening {
    Future<OpenedFile> file;
    std::uint64_t memory = 0;
  };

  void start_opening();

  Store& store_;
  const std::vector<StoredFile>& files_;
  const std::vector<Piece>& pieces_;
  const ReadOptions& options_;
  std::size_t started_ = 0;
  std::deque<Opening> ahead_;
  std::uint64_t memory_ = 0;
  WorkerPool pool_;
};

}  // namespace howdah::rows
