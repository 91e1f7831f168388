#include "ops/delete/restore.h"

#include "base/path.h"
#include "connection/connections.h"
#include "howdah/delete.h"
#include "ops/delete/trash_search.h"

namespace howdah {
namespace {

constexpr std::uint16_t default_permissions = 0777;

struct Restoration {
  Store* store;
  std::string from;
  std::string to;
  std::stop_token stop;

  Future<void> move() const {
    const CancelScope scope(stop);
    throw_if_cancelled();
    return store->rename(from, to, {});
  }

  Future<void> move_with_parent() const {
    return move().chain([*this](Result<void> moved) {
      if (!failed_with(moved, ErrorCode::not_found)) return Future<void>(std::move(moved));
      return store->make_directories(std::string(parent_path(to)), default_permissions)
          .chain([*this](Result<void> made) {
            unwrap(std::move(made));
            return move();
          });
    });
  }

  /// An entry that has left the trash may be back already, by an earlier run or a competing one.
  Future<void> unless_back(Result<void> moved, std::uint64_t id) const {
    if (id == 0 || !failed_with(moved, ErrorCode::not_found)) return Future<void>(std::move(moved));
    const CancelScope scope(stop);
    return store->stat(to).map([id, moved = std::move(moved)](Result<Entry> there) {
      if (failed_with(there, ErrorCode::not_found) || unwrap(std::move(there)).id != id) {
        unwrap(moved);
      }
    });
  }
};

/// A mount's trash is in the store that it leads to, and is printed under that store's URL. Where
/// a mount table has taken over that URL, it may seem to lead elsewhere.
Location trash_in(const std::shared_ptr<Store>& store, const Location& trash) {
  const std::optional<Location> real = trash.store->mounted_at(trash.path);
  if (real && real->store == store) return *real;
  return store->url(trash.path) == trash.url() ? Location{store, trash.path} : trash;
}

}  // namespace

Future<void> start_restore(const Location& named_trash, const Location& named, std::uint64_t id) {
  const Location original = named.store->mounted_at(named.path).value_or(named);
  const Location trash = trash_in(original.store, named_trash);
  if (trash.store != original.store) {
    fail(ErrorCode::bad_input, "{}: cannot have been trashed to {}, which is in another store",
         named.url(), trash.url());
  }
  const Restoration wanted{
      .store = trash.store.get(), .to = original.path, .stop = current_stop_token()};
  return find_trashed(*trash.store, trash.path, id)
      .chain([found = wanted](Result<std::string> from) mutable {
        found.from = unwrap(std::move(from));
        return found.move_with_parent();
      })
      .chain([wanted, id](Result<void> moved) { return wanted.unless_back(std::move(moved), id); })
      .map([url = named.url()](Result<void> moved) {
        if (failed_with(moved, ErrorCode::already_exists)) {
          fail(ErrorCode::already_exists,
               "{}: not restored, because something is in its way; move that and try again", url);
        }
        if (failed_with(moved, ErrorCode::not_found)) {
          throw moved.error().about(url + ": not restored");
        }
        unwrap(std::move(moved));
      });
}

void restore(const Client& client, std::string_view trash, std::string_view path,
             std::uint64_t id) {
  Connections& connections = client.connections();
  start_restore(connections.resolve(trash, Intent::change),
                connections.resolve(path, Intent::change), id)
      .get();
}

}  // namespace howdah
