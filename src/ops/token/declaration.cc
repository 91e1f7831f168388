#include "ops/token/declaration.h"

namespace howdah {

const Declaration<TokenOptions>& token_declaration() {
  using O = TokenOptions;
  static const auto declaration =
      Declaration<O>()
          .add(&O::file, {.name = "file",
                          .kind = ValueKind::local_path,
                          .positional = true,
                          .required = true,
                          .value_name = "FILE",
                          .help = "The token file, a local path"})
          .add(&O::clusters,
               {.name = "cluster",
                .kind = ValueKind::path,
                .help = "A path on the cluster that is meant (default: for get, the default file "
                        "system; else the one that each token names)"})
          .add(&O::renewer, {.name = "renewer",
                             .value_name = "NAME",
                             .help = "For get: who may renew the token (default: its owner)"})
          .add(&O::file_format,
               {.name = "file-format",
                .help = "For get: how FILE is written (default: as it was, else writable)"},
               {{"writable", TokenFileFormat::writable}, {"protobuf", TokenFileFormat::protobuf}});
  return declaration;
}

}  // namespace howdah
