#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/packed_files.h"
#include "store/store.h"

namespace howdah {

/// The first page of one of several directories.
struct BatchedPage {
  Page page;
  /// May stand in for the entries of a directory that has no further page.
  PackedFiles packed;
};

/// What a Store also is if it can list several directories in one call.
class BatchListing {
 public:
  static constexpr std::size_t max_directories = 100;
  using Pages = std::vector<Result<BatchedPage>>;

  virtual ~BatchListing() = default;

  /// What `Store::list` gives, for as many of `paths` from the first as fit into one reply of about
  /// a page; always for at least one.
  virtual Future<Pages> list_several(std::vector<std::string> paths) = 0;

 protected:
  /// The answer of `list_several` that has only the first directory.
  static Future<Pages> as_several(Future<Page> first) {
    return first.map([](Result<Page> page) {
      Pages pages;
      pages.push_back(
          std::move(page).transform([](Page it) { return BatchedPage{std::move(it)}; }));
      return pages;
    });
  }
};

}  // namespace howdah
