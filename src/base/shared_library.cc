#include "base/shared_library.h"

#include <dlfcn.h>

#include "base/error.h"
#include "base/log.h"

namespace howdah {
namespace {

/// The wheel's libraries have names of their own: see tools/package/private_names.py.
void* open_library(const std::string& name) {
  constexpr int flags = RTLD_LAZY | RTLD_LOCAL;
  void* own = name.starts_with("lib") ? ::dlopen(("hwd" + name.substr(3)).c_str(), flags) : nullptr;
  return own != nullptr ? own : ::dlopen(name.c_str(), flags);
}

}  // namespace

SharedLibrary::SharedLibrary(std::string name)
    : name_(std::move(name)), handle_(open_library(name_)) {
  if (handle_ == nullptr) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the text for each thread.
    fail(ErrorCode::unsupported, "cannot load {}: {}", name_, ::dlerror());
  }
  log_line("loaded {}", name_);
}

void* SharedLibrary::address_of(const char* symbol) const {
  void* address = ::dlsym(handle_, symbol);
  if (address == nullptr) fail(ErrorCode::unsupported, "{} has no {}", name_, symbol);
  return address;
}

}  // namespace howdah
