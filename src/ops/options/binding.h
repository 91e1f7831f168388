// From the texts that a user gave to an operation's options struct.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/template.h"
#include "ops/options/declaration.h"

namespace howdah {

/// The texts given for each option, by its name. A flag that is given is "true".
using OptionValues = std::map<std::string, std::vector<std::string>, std::less<>>;

/// The option as users write it: "--glob", "-D" or "PATH".
std::string display_name(const OptionSpec& spec);

/// The half of `Binding` that does not depend on the struct.
class OptionTexts {
 public:
  using Setter = std::function<void(std::size_t index, const std::vector<std::string>& texts)>;

  /// Sets every option that holds no template. Throws `usage`.
  OptionTexts(const std::vector<OptionSpec>& specs, const OptionValues& values, bool templated,
              const Setter& set);

  [[nodiscard]] bool has_templates() const { return !templated_.empty(); }
  /// Sets the other options. Throws `bad_input`.
  void expand(const Message& message, const Setter& set);

 private:
  struct Templated {
    const OptionSpec* spec;
    std::size_t index;
    std::vector<Template> templates;
    std::vector<std::string> texts;
  };

  std::vector<Templated> templated_;
};

/// An options struct, filled from `values`. If `templated`, values may hold templates, which are
/// filled in for each message. The declaration must outlive this.
template <class Options>
class Binding {
 public:
  Binding(const Declaration<Options>& declaration, const OptionValues& values, bool templated)
      : declaration_(&declaration), texts_(declaration.specs(), values, templated, setter()) {}

  /// Before the first message, the options that hold templates are at their defaults.
  [[nodiscard]] const Options& options() const { return options_; }

  /// Valid until the next call. Throws `bad_input`.
  const Options& for_message(const Message& message) {
    if (texts_.has_templates()) texts_.expand(message, setter());
    return options_;
  }

 private:
  OptionTexts::Setter setter() {
    return [this](std::size_t index, const std::vector<std::string>& texts) {
      declaration_->set(options_, index, texts);
    };
  }

  const Declaration<Options>* declaration_;
  Options options_{};
  OptionTexts texts_;
};

}  // namespace howdah
