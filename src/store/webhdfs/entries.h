// Finding out about files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/block_locations.h"
#include "store/webhdfs/service.h"

namespace howdah::webhdfs {

/// Without `name` and `path`. A link is not followed.
Entry stat(Service& service, const std::string& path);
/// None if nothing is at `path`.
std::optional<Entry> stat_if_any(Service& service, const std::string& path);

/// By their ids or, on a server that gives none, by all that a change would alter.
bool is_same_file(const Entry& a, const Entry& b);

/// The server's LocatedBlocks for the start of a file; null where it has no such call.
Json first_block(Service& service, const std::string& path);

/// False where the server cannot tell.
bool is_being_written(Service& service, const std::string& path);

std::vector<BlockLocation> locate_blocks(Service& service, const std::string& path);

/// One file, and never another that takes its name.
class PinnedFile {
 public:
  /// `entry` is what `path` has just led to.
  PinnedFile(Service& service, const std::string& path, Entry entry);

  /// What to call it in a request: its inode's path where the server has those, else its name.
  [[nodiscard]] const std::string& path() const { return path_; }
  /// If not, a request may have reached another file, unless `now` passes after it.
  [[nodiscard]] bool is_by_inode() const { return is_by_inode_; }
  [[nodiscard]] const Entry& entry() const { return entry_; }

  /// Its entry. Throws `changed` if it has been removed or replaced. A server without ids shows no
  /// difference between that and an append, which counts unless the file `may_grow`.
  Entry now(Service& service, bool may_grow) const;

 private:
  std::string path_;
  Entry entry_;
  bool is_by_inode_ = false;
};

}  // namespace howdah::webhdfs
