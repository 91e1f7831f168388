// A mount's store names its own paths in errors, while users know them by the view's.
#pragma once

#include <memory>
#include <string>

#include "store/store.h"

namespace howdah {

/// Two URLs of one path.
struct Alias {
  std::string target;
  std::string view;

  /// `error`, with the view's URL in place of the target's.
  [[nodiscard]] Error rename(const Error& error) const;

  /// Runs `work`, and renames what it throws.
  template <class Work>
  auto run(Work work) const {
    try {
      return work();
    } catch (const Error& error) {
      throw rename(error);
    }
  }
};

std::unique_ptr<Reader> with_alias(std::unique_ptr<Reader> reader, Alias alias);
std::unique_ptr<Writer> with_alias(std::unique_ptr<Writer> writer, Alias alias);

}  // namespace howdah
