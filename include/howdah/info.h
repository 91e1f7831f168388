#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "howdah/client.h"
#include "howdah/entry.h"
#include "howdah/error.h"

namespace howdah {

/// What a directory's totals count: all that is below it, or only what the filters show.
enum class InfoTotals : std::uint8_t { all, shown };

/// What one printed line holds: the whole tree, a directory with its children, or one entry.
enum class InfoGroup : std::uint8_t { all, parent, none };

enum class InfoFormat : std::uint8_t { jsonl, nifi_content, nifi_attributes, ncdu, table };

/// What `InfoOptions::top` ranks by.
enum class InfoRank : std::uint8_t { size, files, small_files };

inline constexpr std::uint64_t default_small_size = std::uint64_t{1} << 20U;

struct InfoOptions {
  /// A directory or a file. It is never filtered, and if it is a link it is followed.
  std::string path;
  bool recurse = true;

  /// Regular expressions in Java's style, for whole names; an empty one does nothing. A directory
  /// that is not shown hides all that it holds. Links are filtered as files.
  std::string dir_filter;
  std::string file_filter;
  std::string exclude_files;
  /// Show names that start with a dot.
  bool dotted_dirs = false;
  bool dotted_files = false;
  InfoTotals totals = InfoTotals::all;

  // For `print_info` only.
  InfoGroup group = InfoGroup::all;
  /// With `InfoGroup::none`: each line is a message whose `body` holds this many entries.
  std::optional<std::uint64_t> batch_size;
  /// The levels below `path` that a table shows (by default 2), or that `top` ranks (all).
  std::optional<std::uint32_t> depth;
  /// Prints only this many of the directories below `path`, by their totals, highest first.
  std::optional<std::uint32_t> top;
  /// By default, size.
  std::optional<InfoRank> by;
  /// For `top`, a file is small below this many bytes; by default `default_small_size`.
  std::optional<std::uint64_t> small_size;
};

/// Links count as neither files nor directories.
struct TreeTotals {
  /// The bytes in the files, without replication.
  std::uint64_t size = 0;
  std::uint64_t files = 0;
  /// With the directory itself.
  std::uint64_t directories = 0;
};

/// An entry with what is known of the tree below it. Valid only during the call that it is given
/// to.
struct InfoItem {
  const Entry& entry;  // NOLINT(*-avoid-const-or-ref-data-members): it is a view.
  /// Only for a directory that was entered.
  std::optional<TreeTotals> totals;
  /// The paths of the directories that could not be read, here and below. Totals lack their
  /// content.
  std::span<const std::string> unreadable;
  /// Why this directory itself could not be read, or not to its end; else null.
  const Error* error = nullptr;
};

/// Hears of a tree depth-first, in the store's name order, on the caller's thread. What it throws
/// ends the walk and passes through.
class InfoVisitor {
 public:
  virtual ~InfoVisitor() = default;

  /// A directory whose contents come next.
  virtual void enter(const Entry& /*directory*/) {}
  /// The same directory, after its contents.
  virtual void leave(const InfoItem& /*directory*/) {}
  /// A file, a link, or a directory that was not entered or could not be read.
  virtual void leaf(const InfoItem& /*item*/) {}
  /// Each entry that is shown or counts in the totals, so also those that the filters hide.
  virtual void counted(const Entry& /*entry*/) {}
};

struct InfoResult {
  TreeTotals totals;
  /// One for each directory that could not be read. The rest of the tree was still reported.
  std::vector<Error> errors;
};

/// Walks a tree and adds it up, in little memory whatever its size. Throws if the path is missing,
/// an option is wrong, or the store stops answering.
///
///     const auto totals = howdah::info(client, {.path = "/data"}).totals;
InfoResult info(const Client& client, const InfoOptions& options);
InfoResult info(const Client& client, const InfoOptions& options, InfoVisitor& visitor);

/// Gives `sink` what the `info` command prints, in pieces.
InfoResult print_info(const Client& client, const InfoOptions& options, InfoFormat format,
                      const std::function<void(std::string_view)>& sink);

}  // namespace howdah
