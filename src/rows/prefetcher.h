#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/worker_pool.h"
#include "rows/bytes/buffer.h"
#include "rows/table_reader.h"
#include "store/store.h"

namespace howdah::rows {

/// Gives the bytes of a store's files in order, while it opens the next files and reads the next
/// ranges in parallel. One thread at a time.
class Prefetcher {
 public:
  /// `store` must outlive this, and this the files that it gives.
  Prefetcher(Store& store, std::vector<std::string> paths);

  /// The file before must have been read to its end.
  std::optional<InputFile> next();

 private:
  struct File {
    /// Gives the reader and the file's first bytes, which for a small file are all.
    Future<std::pair<std::shared_ptr<Reader>, Buffer>> opening;
    std::optional<Error> error;
    std::shared_ptr<Reader> reader;
    Buffer bytes;
    std::size_t given = 0;
    /// Where the ranges that have been started end.
    std::uint64_t requested = 0;
    std::deque<Future<Buffer>> ranges;
  };

  std::size_t read(std::span<char> buffer);
  void start_opening();
  static void finish_opening(File& file);
  void start_ranges();

  Store& store_;
  std::vector<std::string> paths_;
  std::size_t opened_ = 0;
  /// The first is the one being read, once `next` has been called.
  std::deque<File> files_;
  std::size_t ranges_ahead_ = 0;
  std::vector<Buffer> spare_;
  WorkerPool pool_;
};

}  // namespace howdah::rows
