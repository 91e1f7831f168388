#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "store/writer.h"

namespace howdah::table {

/// Where the files of a load are written until it commits.
class PartSpace {
 public:
  virtual ~PartSpace() = default;

  /// Starts the next part file, in the subdirectory `below` if that is not empty. It must be
  /// committed before the load is. Thread-safe.
  virtual std::unique_ptr<Writer> add_part(std::string_view extension,
                                           const std::string& below) = 0;
  /// A path for a file that is no part, and goes when the load is over.
  [[nodiscard]] virtual std::string scratch_path() const = 0;
};

}  // namespace howdah::table
