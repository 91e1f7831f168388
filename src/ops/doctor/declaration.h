#pragma once

#include "howdah/doctor.h"
#include "ops/options/declaration.h"

namespace howdah {

const Declaration<DoctorOptions>& doctor_declaration();

}  // namespace howdah
