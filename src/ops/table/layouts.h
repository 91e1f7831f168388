// From the options that `extract` and `load` share to the rows layer's terms. Each throws `usage`.
#pragma once

#include "howdah/rows.h"
#include "rows/table_reader.h"
#include "rows/text/formatter.h"

namespace howdah::table {

/// How the files in the directory are written.
rows::ReadOptions stored_side(const RowOptions& options);

/// How the user's text is written.
rows::ReadOptions user_side(const RowOptions& options);

/// Whether any option of the user's text was given.
bool describes_text(const RowOptions& options);

/// The line of names that starts a file written as `side`; empty if it has none. `how_to_name`
/// is for the error if the columns have no names.
rows::Buffer header_line(const rows::ReadOptions& side, const rows::Columns& columns,
                         std::string_view how_to_name);

/// Throws if a name comes twice.
void check_distinct(const std::vector<std::string>& names, ErrorCode code,
                    std::string_view subject);

/// The codec that the options name for the directory's files; null for none. Throws `usage`.
std::shared_ptr<const rows::Codec> chosen_codec(const RowOptions& options);

}  // namespace howdah::table
