// Text without a header does not say in which order its columns are, so its parts' names do.
#pragma once

#include <string>
#include <string_view>

#include "howdah/load.h"
#include "rows/row_target.h"

namespace howdah::table {

/// The label for parts with the columns `as_stored`. It is empty if the files hold the names
/// themselves, or if there are none that could change places.
std::string column_label(const LoadOptions& options, const rows::Columns& as_stored);

/// The label in a file's name; empty if it has none.
std::string_view column_label_in(std::string_view name);

/// Whether two labels are of the same names, in whatever order.
bool have_same_names(std::string_view label, std::string_view other);

}  // namespace howdah::table
