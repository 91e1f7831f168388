// Modules hold what needs a heavy library, and are loaded by the first run that uses them.
//
// The host declares an interface, and the module implements it and names the class once:
//
//   struct Zip {                                            class LibZip final : public Zip {...};
//     static constexpr ModuleName module{"zip", 1, "..."};  HOWDAH_MODULE(Zip, LibZip)
//     virtual Result<std::string> pack(std::string_view) = 0;
//   };                                                      load_module<Zip>().pack(bytes)
//
// Each side has its own copy of the layers that it links, and perhaps of the C++ library. So:
// - No exception crosses, either way. Methods and callbacks give a Result (`attempt`, `unwrap`).
// - Static state is not shared; pass what the other side needs. The exception is each thread's
//   cancel token, so waits and CancelScope work across the boundary as they do anywhere.
#pragma once

#include <string_view>

#include "base/cancel_slot.h"

namespace howdah {

struct ModuleName {
  /// As given to howdah_module() in CMake. The file is howdah-NAME.so.
  std::string_view name;
  /// Raise it when the interface, or a type that passes through it, changes.
  unsigned revision = 0;
  /// What it is needed for, such as "Parquet files".
  std::string_view purpose;
};

/// What a module exports. It is read before versions are known to match, so it must not change.
struct ModuleEntry {
  const char* version;
  unsigned revision;
  /// Gives the module's one object.
  void* (*start)(CancelSlot host);
};

/// The version of howdah that this copy of the layer was built as.
const char* build_version();

/// Looks in each folder of HOWDAH_MODULE_PATH, then in ../lib/howdah from the running binary, and
/// starts the first file of that name. Throws `unsupported` if there is none or it does not match.
void* start_module(const ModuleName& module);

/// The module's object, which lives as long as the process. Thread-safe. A failure is not kept.
template <class Interface>
Interface& load_module() {
  static auto* const started = static_cast<Interface*>(start_module(Interface::module));
  return *started;
}

template <class Interface, class Implementation>
const ModuleEntry* module_entry() {
  static const ModuleEntry entry{.version = build_version(),
                                 .revision = Interface::module.revision,
                                 .start = [](CancelSlot host) noexcept -> void* {
                                   // Never destroyed: threads may be inside it at exit.
                                   static Interface* const object = [host] {
                                     adopt_cancel_slot(host);
                                     // NOLINTNEXTLINE(*-exception-at-new): nothing may cross.
                                     return new Implementation();
                                   }();
                                   return object;
                                 }};
  return &entry;
}

}  // namespace howdah

/// Once in a module, outside any namespace. The class's constructor must not throw.
#define HOWDAH_MODULE(Interface, Implementation)                                         \
  extern "C" [[gnu::visibility("default")]] const howdah::ModuleEntry* howdah_module() { \
    return howdah::module_entry<Interface, Implementation>();                            \
  }
