#include "base/shared_library.h"

#include <dlfcn.h>

#include "base/error.h"
#include "base/log.h"

namespace howdah {

SharedLibrary::SharedLibrary(std::string name)
    : name_(std::move(name)), handle_(::dlopen(name_.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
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
