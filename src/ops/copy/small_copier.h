#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/batcher.h"
#include "ops/copy/copier.h"
#include "store/batch_opening.h"

namespace howdah {

struct SmallCopy {
  Location source;
  /// As it has just been listed.
  Entry entry;
  Location target;
  /// Says how to write the copy, as for `Copier::copy_as`, or throws. It runs on any thread.
  std::function<StagedOptions(const SourceFile&)> prepare;
};

inline bool is_small_file(const Entry& entry) {
  return entry.type == EntryType::file && entry.size <= SourceFile::one_piece;
}

/// How many small files are worth copying to `target` at once, one on each thread. Each holds next
/// to no memory and is a chain of calls, so as many as calls can be in flight.
inline std::size_t small_files_at_once(const Store& source, const Store& target) {
  return std::max({source.capabilities().transfer_concurrency,
                   target.capabilities().transfer_concurrency,
                   target.capabilities().metadata_concurrency});
}

/// Copies small files to a store that can commit many at once. Their cost is all in round trips and
/// syncs, so they share both: they are fetched in batches where their store allows, written under
/// hidden names, and committed in batches. For one thread, and one target store.
class SmallCopier {
 public:
  /// `copier` writes the files, and must outlive this.
  explicit SmallCopier(Copier& copier);

  bool suits(const Entry& entry, const Location& target);

  /// For a copy that `suits`. It ends as `Copier::copy_as` would. Callers keep a window of these.
  Future<void> start(SmallCopy copy);

 private:
  struct Written {
    /// Before the file, so that it is removed by the time that the caller hears of a cancellation.
    Promise<void> done;
    std::shared_ptr<Store> store;
    std::unique_ptr<Writer> file;
  };
  struct Pending {
    SmallCopy copy;
    Promise<void> done;
    Batcher<Written>::Expectation expected;
  };

  void fetch(std::vector<Pending> files);
  void write_in_parallel(Pending file, std::optional<FoundFile> found);
  void write(Pending file, std::optional<FoundFile> found);
  static void commit(std::vector<Written> files);

  Copier& copier_;
  /// The last that was asked about.
  std::string directory_;
  bool directory_suits_ = false;
  Batcher<Written> commits_;
  std::optional<WorkerPool> writers_;
  Batcher<Pending> fetches_;
};

}  // namespace howdah
