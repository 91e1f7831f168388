#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rows/database/odbc/connection.h"

namespace howdah::rows::database::odbc {

using ParameterText = std::optional<std::string_view>;

/// The values of one of a statement's parameters, one for each row. The driver points into it.
class Parameter {
 public:
  /// Sets the parameter at `index`, from 0, to what `texts` stand for in a column of `type`. Each
  /// takes up to twice the room of the longest.
  void bind(const Handle& statement, std::size_t index, std::span<const ParameterText> texts,
            Type type);

 private:
  std::string cells_;
  std::vector<long> lengths_;
};

}  // namespace howdah::rows::database::odbc
