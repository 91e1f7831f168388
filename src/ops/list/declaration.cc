#include "ops/list/list.h"
#include "ops/walk/date_option.h"

namespace howdah {

const Declaration<ListOptions>& list_declaration() {
  using O = ListOptions;
  static const auto declaration =
      Declaration<O>()
          .add(&O::path, {.name = "path",
                          .kind = ValueKind::path,
                          .positional = true,
                          .required = true,
                          .help = "A directory, or a file to list by itself"})
          .add(&O::only, {.name = "only", .help = "Give one type of entry"},
               {{"files", EntryType::file}, {"dirs", EntryType::directory}})
          .add(&O::globs, {.name = "glob",
                           .kind = ValueKind::glob,
                           .help = "Give what matches below PATH; a leading ! excludes"})
          .add(&O::state,
               {.name = "state",
                .kind = ValueKind::local_path,
                .help = "Give only finished files that earlier runs with this file did not"})
          .add(&O::wait, {.name = "wait", .help = "Wait this long for a first match, such as 2h"})
          .add(&O::recursive, {.name = "recursive", .help = "List every depth"})
          .add(&O::older_than, {.name = "older-than", .help = "Give what is older, such as 30d"})
          .add(&O::newer_than, {.name = "newer-than", .help = "Give what is newer, such as 2h"})
          .add_parsed(&O::date_from, date_from_spec(), checked_date_pattern);
  return declaration;
}

}  // namespace howdah
