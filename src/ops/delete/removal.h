#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "base/glob.h"
#include "howdah/delete.h"
#include "ops/walk/age.h"
#include "ops/walk/date_pattern.h"
#include "store/trash.h"

namespace howdah {

/// The values of `DeleteResult::reason`.
namespace skip_reason {
inline constexpr std::string_view directory = "directory";
inline constexpr std::string_view too_new = "too-new";
inline constexpr std::string_view undated = "undated";
inline constexpr std::string_view changed = "changed";
inline constexpr std::string_view unmatched = "unmatched";
inline constexpr std::string_view link = "link";
inline constexpr std::string_view trash = "trash";
}  // namespace skip_reason

DeleteResult skipped(Entry entry, std::string_view reason);

/// `failed`, or `not_found` or `outcome_unknown` as the error says. An entry that is gone is no
/// failure.
DeleteResult unsuccessful(Entry entry, Error error);

Future<DeleteResult> finished(DeleteResult result);

/// The files that `--max-files` still allows a run to delete.
using FileBudget = std::atomic<std::uint64_t>;

/// An entry that is about to be deleted.
struct Target {
  Entry entry;
  /// Inside the store.
  std::string path;
  std::uint64_t files = 0;
  /// See `DeleteResult::digest`.
  std::string digest;
  /// From `Removal::trash_for`.
  Result<std::optional<std::string>> trash_root;
};

/// The rules for one path of a delete, and the gate that every change passes. Thread-safe.
/// A Future's only error is `cancelled`, which means that nothing was changed.
struct Removal : std::enable_shared_from_this<Removal> {
  /// Not owned: the last reference may be dropped on the store's own thread.
  Store* store;
  Trash trash;
  GlobSet globs;
  /// Judges modification times. It is inactive if there are `dates`, which `date_age` judges.
  AgeFilter age;
  std::optional<DatePattern> dates;
  AgeFilter date_age;
  std::optional<std::uint64_t> keep_last;
  /// The globs look into every directory.
  bool searches_all;
  bool recursive;
  bool contents;
  bool dry_run;
  bool permanent;
  /// Null without `--max-files`.
  std::shared_ptr<FileBudget> budget;

  Removal(Store& target_store, Trash store_trash, const DeleteOptions& options,
          std::shared_ptr<FileBudget> file_budget);

  /// The trash that would take `path`, if any. It may wait for the server; the others never do.
  [[nodiscard]] Result<std::optional<std::string>> trash_for(const std::string& path) const;

  /// The same rules, but whatever is as new as `time` stays.
  [[nodiscard]] std::shared_ptr<const Removal> keeping_from(Timestamp time) const;

  /// Whether there are `dates`, and `path` does not fit them.
  [[nodiscard]] bool is_undated(std::string_view path) const;
  /// Whether there are `dates`, and by them `path` is not old.
  [[nodiscard]] bool is_spared_by_date(std::string_view path) const;

  /// Deletes a file or link if it is old enough.
  Future<DeleteResult> start_file(Target target) const;

  /// Deletes the target with all that it holds.
  Future<DeleteResult> start(Target target) const;

  /// Takes the target's files out of the budget. Throws if it must not be deleted.
  void admit(const Target& target) const;
};

}  // namespace howdah
