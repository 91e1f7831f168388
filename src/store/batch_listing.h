#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "store/store.h"

namespace howdah {

/// What a Store also is if it can list several directories in one call.
class BatchListing {
 public:
  static constexpr std::size_t max_directories = 100;

  virtual ~BatchListing() = default;

  /// What `Store::list` gives, for as many of `paths` from the first as fit into one reply of about
  /// a page; always for at least one.
  virtual Future<std::vector<Result<Page>>> list_several(std::vector<std::string> paths) = 0;

 protected:
  /// The answer of `list_several` that has only the first directory.
  static Future<std::vector<Result<Page>>> as_several(Future<Page> first) {
    return first.map([](Result<Page> page) {
      std::vector<Result<Page>> pages;
      pages.push_back(std::move(page));
      return pages;
    });
  }
};

}  // namespace howdah
