#include "ops/delete/restore.h"

#include "base/path.h"
#include "connection/connections.h"
#include "howdah/delete.h"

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

  /// The parent is made only once it is known that there is something to put in it.
  Future<void> move_with_parent() const {
    return store->stat(from).chain([*this](Result<Entry> trashed) {
      if (failed_with(trashed, ErrorCode::not_found)) {
        fail(ErrorCode::not_found,
             "{} is not there; the trash may have been emptied, or have moved it from Current to "
             "a dated directory beside that",
             store->url(from));
      }
      unwrap(std::move(trashed));
      return store->make_directories(std::string(parent_path(to)), default_permissions)
          .chain([*this](Result<void> made) {
            unwrap(std::move(made));
            return move();
          });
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

Future<void> start_restore(const Location& named_trash, const Location& named) {
  const Location original = named.store->mounted_at(named.path).value_or(named);
  const Location trash = trash_in(original.store, named_trash);
  if (trash.store != original.store) {
    fail(ErrorCode::bad_input, "{}: cannot have been trashed to {}, which is in another store",
         named.url(), trash.url());
  }
  const Restoration restoration{trash.store.get(), trash.path, original.path, current_stop_token()};
  return restoration.move()
      .chain([restoration](Result<void> moved) {
        return failed_with(moved, ErrorCode::not_found) ? restoration.move_with_parent()
                                                        : Future<void>(std::move(moved));
      })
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

void restore(const Client& client, std::string_view trash, std::string_view path) {
  Connections& connections = client.connections();
  start_restore(connections.resolve(trash, Intent::change),
                connections.resolve(path, Intent::change))
      .get();
}

}  // namespace howdah
