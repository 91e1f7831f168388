#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/glob.h"
#include "store/flat_listing.h"

namespace howdah {

class ReadAhead;

/// One event of a walk.
struct WalkStep {
  /// Whether this is the event after an entered directory's contents.
  bool leaving = false;
  /// Whether this is a directory whose contents come next, followed by a `leaving` step.
  bool entered = false;
  /// 0 for the root, 1 for what it holds.
  std::size_t depth = 0;
  /// Complete, and the caller's to move from. `relative` is empty for a root that is a directory,
  /// and the name for any other root.
  Entry entry;
  /// The entry's path inside the store.
  std::string path;
  /// Why an entered directory cannot be read. Always on its `leaving` step, and on its first step
  /// too unless some of it could be read.
  std::optional<Error> error;

  [[nodiscard]] bool is_directory() const { return entry.type == EntryType::directory; }
  /// For a GlobSet: `globs.selects(step.subject())`.
  [[nodiscard]] GlobSubject subject() const { return {entry.relative, path, is_directory()}; }
};

struct WalkOptions {
  /// Whether to enter a directory below the root; empty enters all. It is asked once for each,
  /// ahead of the walk and in no fixed order, but after the same question for the parent.
  std::function<bool(const WalkStep&)> enter;
  /// Gives a root directory its two steps like any other. Otherwise only its contents come, which
  /// saves a call, and `next` throws if it cannot be read. Any other root always has its step.
  bool with_root = false;
  /// Walks what the root leads to if it is a link. Links below the root are never followed.
  bool follow_root = true;
  /// Says that `enter` takes nearly all, so that a store which can may list the tree flat.
  bool enters_most = false;
};

/// Whether one of the globs looks into every directory.
bool is_for_any_depth(const std::vector<std::string>& globs);

/// Whether an error is about no one entry, so that the calls for all others would only repeat it.
bool ends_walk(const Error& error);

/// Walks a tree depth-first: in the store's order, a directory before its contents.
///
///     Walker walker(root, {});
///     while (WalkStep* step = walker.next()) ...
///
/// Listings run ahead, as many at once as the store can use, within a fixed amount of memory. A
/// directory that vanishes before it is read is absent. For one thread, which alone runs `enter`.
class Walker {
 public:
  /// Starts the first call and does not wait, so the roots of several walks can be read at once.
  Walker(Location root, WalkOptions options);
  ~Walker();
  Walker(const Walker&) = delete;
  Walker& operator=(const Walker&) = delete;

  /// The next step, valid until the next call; null at the end. Throws if the root is missing, if
  /// the store as a whole stops answering, and on cancellation; the walk is then over.
  WalkStep* next();

  /// Passes over what is left in the entered directory at `depth`. The `leaving` steps still come.
  void skip_rest(std::size_t depth);

  /// What is known already of the entries that follow the last step at `depth` in its directory.
  [[nodiscard]] std::span<const Entry> upcoming(std::size_t depth) const;

 private:
  /// A directory that has been entered and not yet left.
  struct Level;

  bool start();
  void follow_root(Entry& link, Result<Page>& page);
  bool visit(Entry&& entry, bool wanted);
  bool descend();
  void turn_page(Level& level);
  bool leave();
  void describe(WalkStep& step, std::string_view directory, Entry&& entry) const;

  Location root_;
  std::string root_url_;
  WalkOptions options_;
  /// One of these two, until the walk has begun.
  Future<Page> root_page_;
  Future<DeepPage> root_tree_;
  Future<Entry> root_stat_;
  std::unique_ptr<ReadAhead> ahead_;
  std::vector<Level> levels_;
  WalkStep step_;
  /// What `enter` is shown.
  WalkStep question_;
};

}  // namespace howdah
