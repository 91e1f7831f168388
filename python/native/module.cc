#include "base/module.h"

#include "bindings.h"
#include "calls.h"
#include "ops/copy/copy.h"
#include "ops/delete/deleter.h"
#include "ops/info/info.h"
#include "ops/list/list.h"
#include "ops/options/common.h"
#include "ops/splits/declaration.h"
#include "ops/table/options.h"
#include "ops/write/declaration.h"
#include "options.h"

namespace howdah::python {
namespace {

nb::dict declarations() {
  nb::dict all;
  all["Client"] = describe(client_declaration().specs());
  all["List"] = describe(list_declaration().specs());
  all["Info"] = describe(info_declaration().specs());
  all["Delete"] = describe(delete_declaration().specs());
  all["Write"] = describe(write_declaration().specs());
  all["Copy"] = describe(copy_declaration().specs());
  all["Extract"] = describe(extract_declaration().specs());
  all["Load"] = describe(load_declaration().specs());
  all["Splits"] = describe(splits_declaration().specs());
  return all;
}

void bind(nb::module_& module) {
  // Daemon threads and children of `fork` may well end with objects alive.
  nb::set_leak_warnings(false);
  translate_errors();
  module.attr("version") = build_version();
  module.def("declarations", declarations);
  nb::class_<Session>(module, "Session").def(nb::init<const nb::dict&>());
  nb::class_<Stream>(module, "Stream")
      .def("__iter__", [](nb::object self) { return self; })
      .def("__next__", &Stream::next);
  bind_tree_operations(module);
  bind_row_operations(module);
  bind_files(module);
  bind_file_system(module);
}

}  // namespace
}  // namespace howdah::python

// NOLINTNEXTLINE: nanobind's own code.
NB_MODULE(_native, module) { howdah::python::bind(module); }
