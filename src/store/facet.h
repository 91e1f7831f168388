#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "store/store.h"

namespace howdah {

/// One of the interfaces that only some stores also implement, and the path to give it.
template <class Interface>
struct Facet {
  std::shared_ptr<Interface> store;
  std::string path;

  Interface* operator->() const { return store.get(); }
};

/// Looks through a view to the store that really holds `path`. Contacts no server.
template <class Interface>
std::optional<Facet<Interface>> find_facet(const Location& location) {
  Location real = location.store->mounted_at(location.path).value_or(location);
  auto found = std::dynamic_pointer_cast<Interface>(real.store);
  if (!found) return std::nullopt;
  return Facet<Interface>{.store = std::move(found), .path = std::move(real.path)};
}

/// Those of the store that really holds `path`.
inline Capabilities capabilities_at(const Store& store, const std::string& path) {
  const std::optional<Location> mounted = store.mounted_at(path);
  return mounted ? mounted->store->capabilities() : store.capabilities();
}

}  // namespace howdah
