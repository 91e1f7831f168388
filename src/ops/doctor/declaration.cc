#include "ops/doctor/declaration.h"

namespace howdah {

const Declaration<DoctorOptions>& doctor_declaration() {
  using O = DoctorOptions;
  static const auto declaration =
      Declaration<O>()
          .add(&O::path,
               {.name = "path",
                .kind = ValueKind::path,
                .positional = true,
                .help = "A path on the cluster to examine (default: your home on fs.defaultFS)"})
          .add(&O::timeout,
               {.name = "timeout", .help = "How long each probe may take (default: 5s)"});
  return declaration;
}

}  // namespace howdah
