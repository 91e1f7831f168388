// The parts of the module `howdah._native`, whose types are in howdah/_native.pyi.
#pragma once

#include "values.h"

namespace howdah::python {

void bind_tree_operations(nb::module_& module);
void bind_row_operations(nb::module_& module);
void bind_files(nb::module_& module);
void bind_file_system(nb::module_& module);

}  // namespace howdah::python
