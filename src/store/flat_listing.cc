#include "store/flat_listing.h"

#include <utility>

namespace howdah {

Page shallow(DeepPage page) {
  Page plain{.entries = std::move(page.entries)};
  if (page.next) {
    plain.next = [next = std::move(page.next)] {
      return next().map([](Result<DeepPage> more) { return shallow(unwrap(std::move(more))); });
    };
  }
  return plain;
}

DeepPage as_deep(Page page) {
  DeepPage deep{.entries = std::move(page.entries)};
  if (page.next) {
    deep.next = [next = std::move(page.next)] {
      return next().map([](Result<Page> more) { return as_deep(unwrap(std::move(more))); });
    };
  }
  return deep;
}

}  // namespace howdah
