#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "howdah/entry.h"

namespace howdah::rows {

struct StoredFile {
  /// In its store.
  std::string path;
  /// As it was listed, if it was.
  std::optional<Entry> entry;
  /// If set, only the bytes from here to the listed size are read; see `open_stretch`.
  std::optional<std::uint64_t> from;

  /// 0 if that is not known. For a link it is the size of the link.
  [[nodiscard]] std::uint64_t listed_size() const { return entry ? entry->size : 0; }
};

}  // namespace howdah::rows
