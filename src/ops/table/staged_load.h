#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/fork.h"
#include "ops/table/commit_format.h"

namespace howdah::table {

enum class LoadMode : std::uint8_t { create, append, overwrite };

struct Committed {
  /// Where what was replaced went, if there is a trash.
  std::string trash;
  /// Why tidying up failed afterwards.
  std::optional<Error> warning;
};

/// Files that enter a directory all together or not at all, by the steps in docs/commit-format.md.
/// Dropping it uncommitted removes them. For one thread at a time.
class StagedLoad {
 public:
  /// Ends what dead loads left unfinished, and refuses a directory that `mode` does not allow.
  /// `patience` is how long another load's commit may stand still before it is ended.
  StagedLoad(Location directory, LoadMode mode, Duration patience = std::chrono::seconds(5));
  ~StagedLoad();
  StagedLoad(const StagedLoad&) = delete;
  StagedLoad& operator=(const StagedLoad&) = delete;

  /// Starts the next part file. It must be committed before the load is.
  std::unique_ptr<Writer> add_part(std::string_view extension);
  [[nodiscard]] const std::vector<std::string>& parts() const { return parts_; }
  /// A path for a file that is no part, and goes when the load is over.
  [[nodiscard]] std::string scratch_path() const { return transaction().path + "/scratch"; }

  /// If this throws, nothing was loaded, unless the code is `outcome_unknown`. An overwrite that
  /// would replace data throws unless `may_replace`.
  Committed commit(bool may_replace);

 private:
  [[nodiscard]] Transaction transaction() const { return Transaction::in(work_, id_); }
  [[nodiscard]] std::string work_path(std::string_view holder) const;
  void prepare_directory();
  void check_mode(const std::vector<Listed>& entries, bool may_replace) const;
  void finish_writing();
  bool commit_by_rename();
  Committed commit_in_place(bool may_replace);
  void lock();
  void swap_files(const Transaction& locked, bool may_replace);
  [[noreturn]] void fail_unsettled(const Error& cause) const;

  std::shared_ptr<Store> store_;
  std::string directory_;
  LoadMode mode_;
  Duration patience_;
  std::string id_ = new_load_id();
  /// In the directory, or beside it while that does not exist. Empty once it has become the lock.
  std::string work_;
  std::vector<std::string> parts_;
  ProcessMark process_;
};

}  // namespace howdah::table
