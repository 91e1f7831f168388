#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "connection/connections.h"
#include "ops/delete/removal.h"
#include "ops/options/declaration.h"

namespace howdah {

const Declaration<DeleteOptions>& delete_declaration();

/// How many paths a run has in flight. The store's own window decides how many of them are sent.
inline constexpr std::size_t paths_in_flight = 64;

/// What a message says of its entry, each as it is printed.
struct Expected {
  std::optional<std::string> type;
  std::optional<std::string> size;
  std::optional<std::string> modified;
  /// From a plan.
  std::optional<std::string> digest;
};

/// One path to delete.
struct DeleteRequest {
  Location location;
  std::shared_ptr<const Removal> removal;
  /// Set if it was piped in. Then a directory that may not be deleted is passed over, not an error.
  std::optional<Expected> expected;
  bool missing_ok = false;

  /// Whether it concerns the entry alone, and needs no walk.
  [[nodiscard]] bool is_single() const;
};

/// Changes to a path and to one inside it must happen in order. This remembers enough paths to tell
/// when those in flight must end first.
class RecentPaths {
 public:
  /// Adds `location`, and returns whether it is, holds or lies in one of those before it.
  bool add_overlaps(const Location& location);

 private:
  std::deque<Location> recent_;
};

/// One run of `delete`.
class Deleter {
 public:
  using OnResult = std::function<void(const DeleteResult&)>;
  using OnNoMatch = std::function<void(const std::string& url)>;

  /// With `max_files`, files are counted, and the entries that go past it fail.
  Deleter(const Client& client, std::optional<std::uint64_t> max_files);

  /// Contacts no server. Throws for a path or pattern that is refused.
  DeleteRequest prepare(std::string_view path, const DeleteOptions& options);

  /// Starts a request that `is_single`. The Future's only error is `cancelled`.
  static Future<DeleteResult> start(const DeleteRequest& request);

  /// Carries out any request, and returns whether it had a result. An entry's failure is a result;
  /// what would only repeat itself is also thrown.
  static bool run(const DeleteRequest& request, const OnResult& on_result);

  /// The same for all of `options.paths`, of which none is begun if one is refused.
  void run_all(const DeleteOptions& options, const OnResult& on_result,
               const OnNoMatch& on_no_match);

 private:
  Connections* connections_;
  std::shared_ptr<FileBudget> budget_;
  std::map<const Store*, Trash> trashes_;
};

/// Puts back a directory that is only what its files' names start with, and has gone with the last
/// of them. The next run of the same job would otherwise fail on a missing path.
void keep_directory(const Location& directory);

/// Throws `limit` if a dry run, which `count` makes with the Deleter and callback that it is given,
/// would delete more than `max_files`.
void check_max_files(const Client& client, std::uint64_t max_files,
                     const std::function<void(Deleter&, const Deleter::OnResult&)>& count);

/// `delete_paths`, but an entry's failure is only a result.
void delete_all(const Client& client, const DeleteOptions& options,
                const Deleter::OnResult& on_result, const Deleter::OnNoMatch& on_no_match);

}  // namespace howdah
