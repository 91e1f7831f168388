#pragma once

#include <cstddef>

#include "base/allowance.h"
#include "base/fork.h"

namespace howdah::object {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

struct Allowances {
  /// Bytes that do not make a part yet. Past this they wait on disk.
  Allowance gathering{40 * mebibyte};
  Allowance sending{48 * mebibyte};
};

inline Allowances& allowances() {
  // Never destroyed: a transfer may outlive `main`.
  static auto* const all = new PerProcess<Allowances>();
  return all->get();
}

}  // namespace howdah::object
