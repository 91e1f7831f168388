#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/future.h"
#include "howdah/entry.h"
#include "store/reader.h"
#include "store/token_issuer.h"
#include "store/writer.h"

namespace howdah {

/// Where a store departs from the others. The contract suite tests each of these.
struct Capabilities {
  /// Metadata calls that are worth having in flight at once.
  std::size_t metadata_concurrency = 1;
  /// Files that are worth transferring at once.
  std::size_t transfer_concurrency = 1;
  /// Whether `Store::is_being_written` can ever say yes.
  bool knows_open_files = false;
  /// If not, a directory is only what its files' names start with, or a marker.
  bool real_directories = true;
  /// If not, `rename` copies and then removes, file by file, and nothing may rest on it.
  bool atomic_rename = true;
  /// A created file shows only once it is committed, whole, so it needs no temporary name.
  bool creates_whole = false;
  /// If not, each `sync` of an appended file commits an object, so they should be few.
  bool cheap_sync = true;
};

/// Part of a directory, in the store's name order.
struct Page {
  /// Links are not followed. `path` and `relative` are left empty, for the walker to fill in.
  std::vector<Entry> entries;
  /// Starts fetching the next page; empty on the last. Call it once, while the store lives.
  std::function<Future<Page>()> next;
};

struct RenameOptions {
  /// Atomically replace a file with a file, or an empty directory with a directory.
  bool overwrite = false;
  /// This is a delete: the server applies a delete's permission checks.
  bool to_trash = false;
};

struct CreateOptions {
  /// Before the umask.
  std::uint16_t permissions = 0666;
  /// The file will be synced or appended to, so it must not be erasure-coded.
  bool appendable = false;
  /// The file will be renamed once committed, so this name of it need not reach the disk.
  bool temporary = false;
  /// Only where the store `creates_whole`: the commit takes the place of a file that is there.
  bool replace = false;
};

/// What later reads must see of other clients' changes, where a store reads from a copy that lags.
enum class Freshness : std::uint8_t {
  /// All that was changed up to now.
  as_of_now,
  /// All that was changed up to each read, for as long as the store lives.
  always,
};

class Store;

/// A path in a store.
struct Location {
  std::shared_ptr<Store> store;
  std::string path;

  [[nodiscard]] std::string url() const;
};

/// A tree of files. Operations are written once, against this.
///
/// Thread-safe. Paths are normal (base/path.h). Every error names the path in full, as `url`
/// does. Metadata calls return at once and may run in any order; a store without a server
/// completes them before returning. A call that is still queued when its caller's thread is
/// cancelled is never sent. A missing ancestor, or a file in an ancestor's place, is `not_found`
/// for calls that read or remove, and `not_a_directory` for those that would make the ancestor.
/// Failover and `--retries` happen below this interface: callers never repeat a call.
class Store {
 public:
  virtual ~Store() = default;

  /// The printed name of `path`, such as "hdfs://ns/a/b" or "file:///a/b".
  [[nodiscard]] virtual std::string url(std::string_view path) const = 0;
  [[nodiscard]] virtual Capabilities capabilities() const = 0;

  /// The entry itself, with `path` filled in; a link is not followed.
  virtual Future<Entry> stat(const std::string& path) = 0;
  /// The first page of a directory. A file gives `not_a_directory`.
  virtual Future<Page> list(const std::string& path) = 0;
  /// Makes the directory and its missing parents; one that exists is fine, a file in its place is
  /// `already_exists`. `permissions` is before the umask.
  virtual Future<void> make_directories(const std::string& path, std::uint16_t permissions) = 0;
  /// Removes for good, never following a link. A missing path is `not_found`; a directory with
  /// entries is `not_empty` unless `recursive`.
  virtual Future<void> remove(const std::string& path, bool recursive) = 0;
  /// Atomic. `to` is the new name itself, and its parent must exist (`not_found`). If `to` exists
  /// and may not be replaced: `already_exists`.
  virtual Future<void> rename(const std::string& from, const std::string& to,
                              RenameOptions options) = 0;

  /// Opens a file as it is now. A directory gives `is_a_directory`.
  virtual std::unique_ptr<Reader> open(const std::string& path) = 0;
  /// As `open`, for a file that `stat` or `list` has just given, which may save a call. If it has
  /// been replaced since, either this is the new file or reading gives `changed`.
  virtual std::unique_ptr<Reader> open_listed(const std::string& path, const Entry& /*entry*/) {
    return open(path);
  }
  /// Makes a new file under its final name, and missing parents; `already_exists` if anything is
  /// there. Aborting removes the file. For all-or-nothing content see store/staged_writer.h.
  virtual std::unique_ptr<Writer> create(const std::string& path, CreateOptions options) = 0;
  /// Opens a file for appending, making it and its parents if missing. Aborting keeps what was
  /// synced, and perhaps more. A dead writer's file is taken over; a live one's is `busy`.
  virtual std::unique_ptr<Writer> append(const std::string& path) = 0;

  // What only some stores have. Larger features are interfaces of their own: store/facet.h.

  /// Whether a writer has the file open.
  virtual Future<bool> is_being_written(const std::string& /*path*/) {
    return Future<bool>(Result<bool>(false));
  }
  /// The trash directory that `path` would go to, such as "/user/etl/.Trash"; none if the store
  /// has no trash or it is switched off. Throws if that cannot be found out. Cheap after the first
  /// call for a path with that parent.
  virtual std::optional<std::string> trash_root(const std::string& /*path*/) {
    return std::nullopt;
  }
  /// Null if the store has no delegation tokens. It contacts no server.
  virtual std::unique_ptr<TokenIssuer> token_issuer() { return nullptr; }
  /// The directory that relative paths start from.
  [[nodiscard]] virtual std::string home() const { return "/"; }
  /// The address of `path` for a web client: its WebHDFS URL on the active NameNode, else `url`.
  virtual std::string web_url(const std::string& path) { return url(path); }
  /// Where `path` leads once a link in its last part is followed; `path` itself if it is no link.
  virtual std::string follow_link(const std::string& path) { return path; }
  /// Whether `path` leads to a device or a pipe, which can be appended to but never replaced.
  virtual bool is_device(const std::string& /*path*/) { return false; }
  /// Contacts no server.
  virtual void require(Freshness /*freshness*/) {}
  /// Where `path` really is, if this store is a view of others.
  [[nodiscard]] virtual std::optional<Location> mounted_at(const std::string& /*path*/) const {
    return std::nullopt;
  }
  /// Throws if `path` is known never to be moved or removed, as a mount point is.
  virtual void require_movable(const std::string& /*path*/) const {}
};

inline std::string Location::url() const { return store->url(path); }

}  // namespace howdah
