// Going through directories as Hadoop's shell does, on the walker.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/usage.h"
#include "cli/dfs/shell.h"

namespace howdah::cli::dfs {

struct Descent {
  /// Gets a directory before what it holds. What it throws is reported, and keeps the walk out of
  /// that directory. The item is valid only during the call.
  Visit visit;
  /// Gets a directory after what it holds, if that could be read.
  Visit leave;
  /// Gets each item before `visit`, with those after it in its directory that are known already.
  std::function<void(const Item&, std::span<const Entry>)> look_ahead;
  /// Whether a visit may change who can read this directory, which then is not read ahead.
  std::function<bool(const Entry&)> changes_access;
  bool is_recursive = true;
};

/// Goes through what `directory` holds. Throws if it cannot be read itself.
void descend(Shell& shell, const Item& directory, const Descent& descent);

/// Visits `item`, and descends if it is a directory and the descent `is_recursive`.
void walk(Shell& shell, const Item& item, const Descent& descent);

/// What `directory` holds, in Java's order.
std::vector<Item> children(Shell& shell, const Item& directory);

/// Starts `change` of each argument and, if `recursive`, of all below. A change that needs no call
/// gives no valid Future. `doing`, such as "changing ownership of", introduces its errors.
struct TreeChange {
  std::function<Future<void>(const Item&)> change;
  bool is_recursive = false;
  std::string_view doing;
  std::function<bool(const Entry&)> changes_access = [](const Entry&) { return false; };
};
void change_trees(Shell& shell, const TreeChange& how);

/// What lies at and below `item`: from its server if that keeps count, else by a walk.
Future<Usage> usage_of(const Item& item, bool only_quotas = false);

/// The mount points of a view at, above or below `item`. None for any other store.
std::vector<Item> mount_points(Shell& shell, const Item& item);

}  // namespace howdah::cli::dfs
