#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "howdah/copy.h"
#include "ops/copy/target_directory.h"

namespace howdah {

/// What earlier copies of one tree on this machine have established: that one version of a source
/// file and one version of its copy hold the same bytes. No order of times can show that, since a
/// source may go back to an older file.
///
/// A receipt is a digest of both versions, so it never becomes false, and losing it costs only a
/// comparison. They are therefore kept in the user's cache, unsynced, and no failure to keep them
/// is an error. Thread-safe.
class Receipts {
 public:
  static constexpr std::string_view directory_name = ".howdah-receipts";

  Receipts(const Location& source, const Location& destination, const CopyOptions& options);

  /// A source file as it is now, on its way to `target`. Take it before reading the file.
  enum class Subject : std::uint64_t {};
  static Subject subject_of(const Location& source, const Entry& entry, const Location& target);

  bool has(Subject subject, const Present& copy);
  void add(Subject subject, const Present& copy);
  /// For a copy that has just been made. Its version comes from a later listing, which saves a call
  /// for each file.
  void add_new(Subject subject, const Location& copy);

  /// Call once all files have ended. After a run that `met_all`, unused receipts are dropped.
  void save(bool met_all);

 private:
  /// For each directory, the digests of the names of its new copies.
  using Unlisted = std::map<std::string, std::unordered_map<std::uint64_t, Subject>, std::less<>>;

  void load();
  void list(const Unlisted& unlisted);
  /// Adds the new receipts to the file, or else writes it anew without the unused ones.
  void write(bool drops_unused);

  Store& destination_;
  /// Empty if there is no cache.
  std::string path_;
  bool may_write_;

  std::mutex mutex_;
  bool is_loaded_ = false;
  /// Sorted.
  std::vector<std::uint64_t> old_;
  std::vector<bool> is_used_;
  std::vector<std::uint64_t> new_;
  std::size_t written_ = 0;
  Unlisted unlisted_;
  std::size_t unlisted_count_ = 0;
  Deadline next_listing_;
};

}  // namespace howdah
