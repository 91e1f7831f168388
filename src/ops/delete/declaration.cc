#include "ops/delete/deleter.h"
#include "ops/walk/date_option.h"

namespace howdah {

const Declaration<DeleteOptions>& delete_declaration() {
  using O = DeleteOptions;
  static const auto declaration =
      Declaration<O>()
          .add(&O::paths, {.name = "path",
                           .kind = ValueKind::path,
                           .positional = true,
                           .required = true,
                           .help = "What to delete; a local one needs file:"})
          .add(&O::globs, {.name = "glob",
                           .kind = ValueKind::glob,
                           .help = "Delete what matches below PATH; a leading ! excludes"})
          .add(&O::older_than, {.name = "older-than", .help = "Only what is older, such as 30d"})
          .add_parsed(&O::date_from, date_from_spec(), checked_date_pattern)
          .add(&O::keep_last, {.name = "keep-last",
                               .minimum = 1,
                               .help = "Keep the N newest matches below PATH, whatever their age"})
          .add(&O::recursive, {.name = "recursive", .help = "Delete directories too"})
          .add(&O::contents, {.name = "contents", .help = "Empty the directory and keep it"})
          .add(&O::dry_run, {.name = "dry-run", .help = "Print the plan and change nothing"})
          .add(&O::permanent, {.name = "permanent", .help = "Do not use the trash"})
          .add(&O::missing_ok, {.name = "missing-ok", .help = "A missing PATH is no error"})
          .add(&O::max_files,
               {.name = "max-files", .help = "Delete nothing if the run would take more files"});
  return declaration;
}

}  // namespace howdah
