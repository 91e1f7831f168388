// The names that a load leaves in a directory. docs/commit-format.md specifies them; later versions
// must read what this one wrote.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/lookups.h"
#include "store/store.h"

namespace howdah::table {

/// Starts every name that belongs to the commit and is never data.
inline constexpr std::string_view private_prefix = ".howdah-";
/// With an id: a load that is being written.
inline constexpr std::string_view work_prefix = ".howdah-load-";
/// The work directory of the one load that is committing.
inline constexpr std::string_view lock_name = ".howdah-commit";
/// With an id: what is left of a load that is over.
inline constexpr std::string_view done_prefix = ".howdah-done-";
inline constexpr std::string_view success_name = "_SUCCESS";
/// With a number and an id: how far incremental loads have come. It is committed like a part.
inline constexpr std::string_view mark_prefix = "_howdah-mark-";

/// A new id, such as 20270102T071100123-1f0c9a2b. Ids sort by time.
std::string new_load_id();
/// The id that a load started at `time` sorts after.
std::string earliest_load_id(Timestamp time);

bool starts_with_id(std::string_view text);
/// The work directory of load `id` in `holder`.
std::string work_path(std::string_view holder, std::string_view id);

/// How the names of a load's files start.
std::string part_prefix(std::string_view id);
/// Whether some load gave a file this name.
bool is_part_name(std::string_view name);
/// The rest of such a name; empty for any other.
std::string_view after_part_prefix(std::string_view name);
/// Whether this is a part or the mark of the load `id`.
bool belongs_to(std::string_view name, std::string_view id);

/// The name of the mark that load `id` leaves after the one named `last`, which may be empty.
std::string next_mark_name(std::string_view last, std::string_view id);

/// The files that commits under way hide from readers, in a directory and all below it.
struct Unseen {
  /// The ids of loads that have begun to commit and not succeeded.
  std::vector<std::string> loads;
  /// A load that has committed in place of all that was written up to that time, and is still
  /// there.
  std::string replacer;
  Timestamp replaced_until;
  /// A commit by records is under way, so subdirectories may hold nothing but such files.
  bool is_changing = false;

  [[nodiscard]] bool hides(std::string_view name, std::optional<Timestamp> modified) const;
  bool operator==(const Unseen&) const = default;
};

/// A load's own directory, which sits in its work directory and then in the lock.
struct Transaction {
  /// 1, or 2 for a load with subdirectories or a mark, or 3 for one that commits by records.
  unsigned version = 1;
  std::string id;
  std::string path;

  /// Where it is in `holder`. Once it is closed, the load can move nothing more.
  [[nodiscard]] Transaction in(std::string_view holder, bool closed = false) const;

  /// Holds the files that have not been moved into place yet.
  [[nodiscard]] std::string fresh() const { return path + "/new"; }
  /// Holds what has been moved out of the way.
  [[nodiscard]] std::string old() const { return path + "/old"; }
  /// The load has committed when this has gone.
  [[nodiscard]] std::string marker() const { return fresh() + "/_SUCCESS"; }
  /// In version 2, the file that names the load's subdirectories, one on each line.
  [[nodiscard]] std::string directory_list() const { return path + "/directories"; }
};

/// The transaction that holds the lock of `directory`, if any. Throws `unsupported` for one in a
/// later format.
std::optional<Transaction> locking_transaction(Store& store, const std::string& directory);

/// Whether the load has committed; nothing if the transaction is no longer at its path.
std::optional<bool> has_committed(Store& store, const Transaction& transaction);

/// A directory's entry, as little of it as is needed.
struct Listed {
  std::string name;
  EntryType type = EntryType::file;
  /// It is in a transaction's `old` for now.
  bool set_aside = false;
  /// These are as in Entry.
  std::uint64_t size = 0;
  std::uint64_t id = 0;
  std::optional<Timestamp> modified;
  std::string version;

  bool operator==(const Listed&) const = default;
  static Listed from(Entry entry);
  /// For `Store::open_listed`.
  [[nodiscard]] Entry entry() const;
};

/// The name of the latest mark among `entries`; empty if there is none.
std::string last_mark_name(const std::vector<Listed>& entries);

std::vector<Listed> list_all(Store& store, const std::string& directory);
/// The same, with no entries for a directory that is missing.
std::vector<Listed> list_if_any(Store& store, const std::string& directory);

/// All of one of the commit's own files.
std::string read_record(Store& store, const std::string& path);
/// `replace` is only for a store that `creates_whole`.
void write_record(Store& store, const std::string& path, std::string_view text,
                  bool replace = false);

}  // namespace howdah::table
