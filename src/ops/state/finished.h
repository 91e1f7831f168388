#pragma once

#include <optional>
#include <string>

#include "store/store.h"

namespace howdah {

/// The file as its writer left it, or nothing while one has it open. `listed` is what a listing
/// gave, whose size need not be the last.
inline Future<std::optional<Entry>> finished_file(Store& store, const std::string& path,
                                                  const Entry& listed) {
  using Answer = Future<std::optional<Entry>>;
  if (!store.capabilities().knows_open_files) return Answer(Result<std::optional<Entry>>(listed));
  return store.is_being_written(path).chain([&store, path](Result<bool> is_open) {
    if (unwrap(std::move(is_open))) return Answer(Result<std::optional<Entry>>(std::nullopt));
    return store.stat(path).map(
        [](Result<Entry> entry) { return std::optional(unwrap(std::move(entry))); });
  });
}

}  // namespace howdah
