#include "base/module.h"

#include <string>
#include <vector>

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

std::vector<OptionSpec> spread_specs(const std::string& operation) {
  std::vector<OptionSpec> specs = operation == "copy"   ? copy_declaration().specs()
                                  : operation == "load" ? load_declaration().specs()
                                                        : extract_declaration().specs();
  for (OptionSpec& spec : specs) {
    // Across machines, these are in a store.
    if (spec.name == "input" || spec.name == "output") spec.kind = ValueKind::path;
  }
  if (operation == "copy") specs.push_back({.name = "tasks", .kind = ValueKind::number});
  if (operation == "extract") {
    specs.push_back({.name = "append", .kind = ValueKind::flag});
    specs.push_back({.name = "overwrite", .kind = ValueKind::flag});
  }
  const std::vector<OptionSpec>& of_client = client_declaration().specs();
  specs.insert(specs.end(), of_client.begin(), of_client.end());
  return specs;
}

/// The keywords of `howdah.spark`, as the options that `howdah spread driver` takes.
nb::dict spread_options(nb::handle operation, const nb::dict& keywords) {
  nb::dict options;
  for (const auto& [name, texts] : option_values(spread_specs(text_of(operation)), keywords)) {
    options[to_python(name)] = to_python(texts);
  }
  return options;
}

void bind(nb::module_& module) {
  // Daemon threads and children of `fork` may well end with objects alive.
  nb::set_leak_warnings(false);
  translate_errors();
  module.attr("version") = build_version();
  module.def("declarations", declarations);
  module.def("spread_options", spread_options);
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
