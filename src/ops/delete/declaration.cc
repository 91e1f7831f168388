#include "ops/delete/deleter.h"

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
