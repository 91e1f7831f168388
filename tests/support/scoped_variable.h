#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

#include "base/environment.h"

namespace howdah {

/// Sets an environment variable, or unsets it, while it lives.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::optional<std::string>& value)
      : name_(std::move(name)), before_(environment_variable(name_)) {
    assign(value);
  }
  ~ScopedVariable() { assign(before_); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  void assign(const std::optional<std::string>& value) const {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): tests set variables before they start threads.
    value ? ::setenv(name_.c_str(), value->c_str(), 1) : ::unsetenv(name_.c_str());
  }

  std::string name_;
  std::optional<std::string> before_;
};

}  // namespace howdah
