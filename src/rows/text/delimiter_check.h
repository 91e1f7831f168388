// What the first rows of a file say about it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "rows/bytes/source.h"
#include "rows/text/parser.h"

namespace howdah::rows {

/// For text that is about to be read with commas only because no delimiter was given. Throws
/// `bad_input`, naming the option, if its first rows seem to be split by another.
///
/// A stored file is doubted only if commas do not split it at all, so that whatever `load` wrote is
/// always read.
void check_delimiter(Lookahead& text, const std::string& name, bool is_users_file);

/// For tsv, where no delimiter was given. Throws `bad_input` if it seems to be csv.
void check_tsv(Lookahead& text, const std::string& name, bool has_header);

/// For jsonl whose columns were not named. Throws `bad_input` if it is one array that holds the
/// rows.
void check_json_lines(Lookahead& text, const std::string& name);

/// The row to take the columns from, where the first may be a bad one: the first JSON object, or
/// the first row with `width` fields, or else with the commonest number of them.
std::optional<FirstRow> find_usual_row(Lookahead& text, const Layout& layout, std::size_t width);

}  // namespace howdah::rows
