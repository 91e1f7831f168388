#include "ops/splits/declaration.h"

namespace howdah {

const Declaration<SplitsOptions>& splits_declaration() {
  using O = SplitsOptions;
  static const auto declaration =
      Declaration<O>()
          .add(&O::path, {.name = "dir",
                          .kind = ValueKind::path,
                          .positional = true,
                          .required = true,
                          .value_name = "DIR",
                          .help = "The directory to divide, or one file"})
          .add(&O::parts, {.name = "parts",
                           .minimum = 1,
                           .help = "The most partitions to make (default: one for each 128 MiB)"})
          .add(&O::codec_extension, {.name = "codec-extension",
                                     .value_name = "EXT",
                                     .help = "That of files with a custom codec, which stay whole"})
          .add(&O::hidden, {.name = "hidden", .help = "Also take names that start with _ or ."})
          .add(&O::recursive, {.name = "recursive", .help = "Also take subdirectories"})
          .add(&O::globs,
               {.name = "glob", .kind = ValueKind::glob, .help = "Take only what matches"});
  return declaration;
}

}  // namespace howdah
