#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

namespace howdah {

/// What a copy needs to know of an entry that its destination has already.
struct Present {
  EntryType type = EntryType::file;
  std::uint64_t size = 0;
  std::optional<Timestamp> modified;
  /// A digest of all that tells this file from an earlier or later one of its name.
  std::uint64_t version = 0;

  static Present of(const Entry& entry);
};

/// A directory of a copy's destination. It is listed, and made, when a transfer first needs that.
/// Thread-safe.
class TargetDirectory {
 public:
  using Entries = std::map<std::string, Present, std::less<>>;

  /// `source` is the entry of the directory that it is to be a copy of. `parent` is null at the
  /// top.
  TargetDirectory(Location location, Entry source, std::shared_ptr<TargetDirectory> parent)
      : location_(std::move(location)), source_(std::move(source)), parent_(std::move(parent)) {}

  [[nodiscard]] const Location& location() const { return location_; }
  [[nodiscard]] const Entry& source() const { return source_; }

  /// What it held before the copy; nothing if it was missing. Throws if it is no directory.
  const Entries& entries();
  /// Makes it and those above it, open to no more people than their sources.
  void make();
  /// The names of the hidden files that unfinished writes of `name` have left.
  std::vector<std::string> leftovers_of(std::string_view name);

 private:
  void list();
  void create();

  Location location_;
  Entry source_;
  std::shared_ptr<TargetDirectory> parent_;
  std::mutex mutex_;
  std::optional<Result<void>> listed_;
  std::optional<Result<void>> made_;
  bool existed_ = false;
  Entries entries_;
};

}  // namespace howdah
