#pragma once

#include <cstddef>
#include <string>

#include "store/store.h"

namespace howdah {

/// What a Store also is if it removes many files with one call.
class BatchRemoval {
 public:
  /// Calls that are worth having in flight at once, so that they make full batches.
  static constexpr std::size_t window = 4000;

  virtual ~BatchRemoval() = default;

  /// As `Store::remove`, for what `stat` or `list` has just given, and never for an entry of
  /// another type. A file that is gone may pass as removed; one that was replaced may give
  /// `changed`.
  virtual Future<void> remove_listed(const std::string& path, const Entry& entry,
                                     bool recursive) = 0;
};

/// `BatchRemoval::remove_listed` where the store has it, and else `Store::remove`.
Future<void> remove_listed(Store& store, const std::string& path, const Entry& entry,
                           bool recursive);

/// How many such calls below `path` are worth having in flight.
std::size_t removal_window(Store& store, const std::string& path);

}  // namespace howdah
