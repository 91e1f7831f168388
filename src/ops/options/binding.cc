#include "ops/options/binding.h"

#include <algorithm>
#include <cctype>
#include <memory>

#include "base/error.h"

namespace howdah {
namespace {

TemplateKind template_kind(ValueKind kind) {
  switch (kind) {
    case ValueKind::path:
    case ValueKind::local_path:
      return TemplateKind::path;
    case ValueKind::glob:
      return TemplateKind::glob;
    case ValueKind::regex:
      return TemplateKind::regex;
    default:
      return TemplateKind::text;
  }
}

std::vector<std::string> texts_for(const OptionSpec& spec, const OptionValues& values,
                                   bool defaults_to_header) {
  const auto given = values.find(spec.name);
  if (given == values.end()) {
    if (defaults_to_header && spec.kind == ValueKind::path) return {"${path}"};
    if (spec.required) fail(ErrorCode::usage, "{} is missing", display_name(spec));
    return {};
  }
  if (given->second.size() > 1 && !spec.is_list && spec.kind != ValueKind::flag) {
    fail(ErrorCode::usage, "{} is given {} times; give it once", display_name(spec),
         given->second.size());
  }
  // An unset shell variable must not pass for an option that was left out.
  const bool needs_text = template_kind(spec.kind) == TemplateKind::path ||
                          spec.kind == ValueKind::path_template || spec.kind == ValueKind::glob;
  if (needs_text && std::ranges::contains(given->second, std::string())) {
    fail(ErrorCode::usage, "{} is empty", display_name(spec));
  }
  return given->second;
}

}  // namespace

std::string display_name(const OptionSpec& spec) {
  if (!spec.positional) return fmt::format("{}{}", spec.name.size() == 1 ? "-" : "--", spec.name);
  std::string name(spec.value_name.empty() ? spec.name : spec.value_name);
  for (char& c : name) c = static_cast<char>(std::toupper(c));
  return name;
}

OptionTexts::OptionTexts(const std::vector<OptionSpec>& specs, const OptionValues& values,
                         bool templated, const Setter& set) {
  // Only this one defaults to ${path}. As DEST, that would make `copy --stdin X` run backwards.
  const auto first_operand = std::ranges::find_if(specs, &OptionSpec::positional);
  for (std::size_t index = 0; index < specs.size(); ++index) {
    const OptionSpec& spec = specs[index];
    const bool is_first = &spec == std::to_address(first_operand);
    Templated option{
        .spec = &spec, .index = index, .texts = texts_for(spec, values, templated && is_first)};
    if (option.texts.empty()) continue;
    try {
      if (templated && spec.kind != ValueKind::path_template) {
        for (const std::string& text : option.texts) {
          option.templates.emplace_back(text, template_kind(spec.kind));
        }
      }
      if (std::ranges::any_of(option.templates, &Template::uses_headers)) {
        templated_.push_back(std::move(option));
      } else {
        set(index, option.texts);
      }
    } catch (const Error& error) {
      throw error.about(display_name(spec));
    }
  }
}

void OptionTexts::expand(const Message& message, const Setter& set) {
  for (Templated& option : templated_) {
    for (std::size_t i = 0; i < option.templates.size(); ++i) {
      option.templates[i].expand(option.texts[i], message);
    }
    try {
      set(option.index, option.texts);
    } catch (const Error& error) {
      fail(ErrorCode::bad_input, "{}: {}", display_name(*option.spec), error.message());
    }
  }
}

}  // namespace howdah
