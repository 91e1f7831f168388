#include "store/batch_removal.h"

namespace howdah {

Future<void> remove_listed(Store& store, const std::string& path, const Entry& entry,
                           bool recursive) {
  const std::optional<Location> mounted = store.mounted_at(path);
  auto* const batches = dynamic_cast<BatchRemoval*>(mounted ? mounted->store.get() : &store);
  if (batches == nullptr) return store.remove(path, recursive);
  if (Result<void> movable = attempt([&] { store.require_movable(path); }); !movable) {
    return Future<void>(std::move(movable));
  }
  return batches->remove_listed(mounted ? mounted->path : path, entry, recursive);
}

std::size_t removal_window(Store& store, const std::string& path) {
  const std::optional<Location> mounted = store.mounted_at(path);
  const bool batches =
      dynamic_cast<BatchRemoval*>(mounted ? mounted->store.get() : &store) != nullptr;
  return batches ? BatchRemoval::window : store.capabilities().metadata_concurrency;
}

}  // namespace howdah
