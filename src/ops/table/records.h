// Version 3 of docs/commit-format.md: a commit that is decided by making one small file, for stores
// without an atomic rename. Any number of processes may take these steps at once, and any may die.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ops/table/commit_format.h"

namespace howdah::table {

/// Whether loads into `directory` commit this way.
bool commits_by_record(const Store& store, const std::string& directory);

enum class Decision : std::uint8_t { withdrawn, aborted, added, replaced };

/// One try of one load to commit, as its records in the lock directory show it.
struct Claim {
  /// The load.
  std::string id;
  /// Of the record that makes the claim. The others' start with it.
  std::string path;
  /// Another process has aborted and undone it. It stays only to disown files that arrive late.
  bool closed = false;
  /// When its newest record was written, and something that differs once any is written again.
  Timestamp changed;
  std::string versions;

  [[nodiscard]] std::string outcome_path() const { return path + ".outcome"; }
  [[nodiscard]] std::string pulse_path() const { return path + ".pulse"; }
  [[nodiscard]] std::string success_path() const { return path + ".success"; }
  [[nodiscard]] std::string closed_path() const { return path + ".closed"; }
};

/// Where load `id` makes its claim at this try.
Claim claim_for(const std::string& directory, const std::string& id, unsigned attempt);

/// The steps on one directory's records.
class Records {
 public:
  Records(std::shared_ptr<Store> store, std::string directory);

  /// Records `wanted` unless the claim is decided already, and gives what holds. Nothing if the
  /// claim is gone, which is only once all that follows from its decision has been done.
  std::optional<Decision> decide(const Claim& claim, Decision wanted) const;

  /// For a load that has committed: removes what it replaces, and writes `_SUCCESS`.
  void complete(const Claim& claim) const;
  /// For one that is aborted: removes its files, and puts `_SUCCESS` back.
  void undo(const Claim& claim) const;
  /// Removes the records, after one of those two.
  void release(const Claim& claim) const;
  /// In place of `release`, for an aborted load whose files may still arrive.
  void close(const Claim& claim) const;

  /// Whether a claim other than `own` is open.
  [[nodiscard]] bool is_contested(const Claim& own) const;
  /// Returns once no claim has been open. One whose records stand still for `patience` is ended.
  void await(Duration patience) const;

  /// Copies inside the store.
  [[nodiscard]] Future<void> copy(const std::string& from, const std::string& to,
                                  bool replace) const;
  /// A missing path is fine.
  void remove(const std::string& path, bool recursive = false) const;

 private:
  void end(const Claim& claim) const;
  void remove_files(const Claim& claim, const Unseen& doomed) const;
  void sweep(const std::vector<Claim>& claims, const std::vector<std::string>& strays) const;

  std::shared_ptr<Store> store_;
  std::string directory_;
};

/// What the claims on `directory` hide from a reader now.
Unseen unseen_by_records(Store& store, const std::string& directory);

}  // namespace howdah::table
