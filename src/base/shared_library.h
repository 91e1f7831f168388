#pragma once

#include <string>

namespace howdah {

/// A library that is loaded when first needed, so that runs without it do not pay for it at start.
/// It stays loaded.
class SharedLibrary {
 public:
  /// A name without '/' is looked for as the linker's libraries are. Throws `unsupported`.
  explicit SharedLibrary(std::string name);

  template <class Pointer>
  [[nodiscard]] Pointer find(const char* symbol) const {
    return reinterpret_cast<Pointer>(address_of(symbol));
  }

 private:
  [[nodiscard]] void* address_of(const char* symbol) const;

  std::string name_;
  void* handle_;
};

}  // namespace howdah

/// In a struct with a SharedLibrary named `library`: a member for the C function `name`.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here.
#define HOWDAH_IMPORT(name) decltype(&::name) name = library.find<decltype(&::name)>(#name)
