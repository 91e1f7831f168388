#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/fork.h"
#include "ops/table/commit_format.h"
#include "ops/table/part_space.h"

namespace howdah::table {

enum class LoadMode : std::uint8_t { create, append, overwrite };

struct Committed {
  /// Where what was replaced went, if there is a trash.
  std::string trash;
  /// Why tidying up failed afterwards.
  std::optional<Error> warning;
};

/// Files that enter a directory all together or not at all, by the steps in docs/commit-format.md.
/// Dropping it uncommitted removes them. For one thread at a time, but for `add_part`.
class StagedLoad final : public PartSpace {
 public:
  /// Ends what dead loads left unfinished, and refuses a directory that `mode` does not allow.
  /// `patience` is how long another load's commit may stand still before it is ended.
  StagedLoad(Location directory, LoadMode mode, Duration patience = std::chrono::seconds(5));
  ~StagedLoad() override;
  StagedLoad(const StagedLoad&) = delete;
  StagedLoad& operator=(const StagedLoad&) = delete;

  std::unique_ptr<Writer> add_part(std::string_view extension,
                                   const std::string& below = {}) override;
  /// As `add_part`, but only gives the path, where the caller must put a whole file.
  std::string name_part(std::string_view extension, const std::string& below);
  /// Puts a `column_label` into their names. It comes before the first part.
  void set_label(std::string label) { label_ = std::move(label); }
  /// Their paths below the directory, in name order.
  [[nodiscard]] std::vector<std::string> parts() const;

  /// Whether an append found rows in the directory, or at least files that are not hidden.
  [[nodiscard]] bool adds_to_data() const { return adds_to_data_; }
  /// What the last load that left a mark gave to `set_mark`, if this one appends.
  [[nodiscard]] std::optional<std::string> mark() const;
  /// Commits `text` together with the parts. If the mark is no longer the one that `mark` gave, the
  /// commit fails as `busy`.
  void set_mark(std::string text) { new_mark_ = std::move(text); }

  [[nodiscard]] std::string scratch_path() const override {
    return transaction().path + "/scratch";
  }
  /// The directory that holds the work directory. Files in it can be renamed into the load.
  [[nodiscard]] Location holder() const;

  /// If this throws, nothing was loaded, unless the code is `outcome_unknown`. An overwrite that
  /// would replace data throws unless `may_replace`.
  Committed commit(bool may_replace);

 private:
  [[nodiscard]] Transaction transaction() const { return own_.in(work_); }
  [[nodiscard]] std::string work_in(std::string_view holder) const {
    return work_path(holder, own_.id);
  }
  [[nodiscard]] bool by_record() const { return own_.version == 3; }
  /// Whether a load passes over the entry. The root of an encryption zone holds everyone's trash.
  static bool is_no_data(std::string_view name);
  /// Without files that an aborted load has left.
  [[nodiscard]] std::vector<Listed> list_directory() const;
  /// Waits out or ends another load's commit, sweeps, checks the mode, and gives the entries.
  std::vector<Listed> prepare_directory();
  void check_mode(const std::vector<Listed>& entries, bool may_replace) const;
  /// The checks again, now that no other load can change `entries`.
  void check_locked(const std::vector<Listed>& entries, bool may_replace) const;

  /// Adds `_SUCCESS` to the new files, and makes sure that they are all still there.
  void finish_writing();
  /// One rename. False, with nothing changed, if the directory has appeared meanwhile.
  bool commit_into_missing();
  Committed commit_into_existing(bool may_replace);
  /// For a store without an atomic rename.
  Committed commit_into_bucket(bool may_replace);
  /// Step 1.
  void lock();
  /// Steps 2 and 3.
  void swap_files(const Transaction& locked, bool may_replace);
  /// What step 3 moves: a subdirectory whole where it is new, and else what it holds.
  [[nodiscard]] std::vector<std::string> plan_moves() const;
  /// Throws `outcome_unknown`, and says how to find out.
  [[noreturn]] void fail_unsettled(const Error& cause) const;

  std::shared_ptr<Store> store_;
  std::string directory_;
  LoadMode mode_;
  Duration patience_;
  Transaction own_{.id = new_load_id()};
  /// In the directory, or beside it while that does not exist. Empty once it has become the lock.
  std::string work_;
  std::string label_;
  std::mutex parts_mutex_;
  /// The names of the new files in each directory that leads to any. "" is the top.
  std::map<std::string, std::vector<std::string>> files_{{"", {}}};
  bool adds_to_data_ = false;
  std::string last_mark_;
  std::optional<std::string> new_mark_;
  ProcessMark process_;
};

}  // namespace howdah::table
