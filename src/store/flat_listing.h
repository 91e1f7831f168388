#pragma once

#include <functional>
#include <string>
#include <vector>

#include "store/store.h"

namespace howdah {

/// A Page that brings along the first pages of some of its directories.
struct DeepPage {
  /// Which of its parent's `entries` it belongs to.
  std::size_t index = 0;
  std::vector<Entry> entries;
  /// In the order of `entries`.
  std::vector<DeepPage> below;
  std::function<Future<DeepPage>()> next;
};

/// What a Store also is if one call can list a whole tree. It pays where most of the tree is
/// wanted.
class FlatListing {
 public:
  virtual ~FlatListing() = default;

  /// As `Store::list`.
  virtual Future<DeepPage> list_deep(const std::string& path) = 0;
};

/// Without what came along.
Page shallow(DeepPage page);
/// With nothing coming along.
DeepPage as_deep(Page page);

}  // namespace howdah
