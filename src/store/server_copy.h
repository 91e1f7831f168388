#pragma once

#include <string>

#include "store/store.h"

namespace howdah {

/// What a Store also is if it copies a file without the bytes passing through the client.
class ServerCopy {
 public:
  virtual ~ServerCopy() = default;

  /// The copy appears whole or not at all, with its missing parents. Unless `replace`, a path that
  /// is taken gives `already_exists`.
  virtual Future<void> copy_file(const std::string& from, const std::string& to, bool replace) = 0;
};

}  // namespace howdah
