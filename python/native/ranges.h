#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "store/store.h"

namespace howdah::python {

std::string read_range(Reader& reader, std::uint64_t offset, std::uint64_t length);

/// A file's bytes as a Python slice names them: a negative bound counts from the end.
struct Slice {
  std::string path;
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> end;
};

/// Reads all in parallel, and opens each file once, so that its slices are of one version of it.
/// An error that concerns one file is its slices' result; any other is thrown.
std::vector<Result<std::string>> read_slices(Store& store, const std::vector<Slice>& slices);

}  // namespace howdah::python
