#include "options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "ops/options/common.h"

namespace howdah::python {
namespace {

/// These say how the command reads its input or lays out its output.
constexpr auto command_only = std::to_array<std::string_view>(
    {"batch-size", "body-key", "by", "depth", "group", "lines", "small-size", "top"});

bool has_keyword(const OptionSpec& spec) { return !std::ranges::contains(command_only, spec.name); }

bool is_settings(const OptionSpec& spec) { return spec.name == "D"; }

std::string keyword_of(const OptionSpec& spec) {
  if (is_settings(spec)) return "settings";
  std::string keyword(spec.name);
  std::ranges::replace(keyword, '-', '_');
  return keyword == "from" ? "from_" : keyword;
}

/// That of one value.
std::string value_type(const OptionSpec& spec) {
  switch (spec.kind) {
    case ValueKind::flag:
      return "bool";
    case ValueKind::number:
      return "int";
    case ValueKind::duration:
      return "str | timedelta";
    case ValueKind::local_path:
      return "str | PathLike[str]";
    case ValueKind::choice:
      return fmt::format(R"(Literal["{}"])", fmt::join(spec.choices, R"(", ")"));
    default:
      return "str";
  }
}

std::string type_of(const OptionSpec& spec) {
  if (is_settings(spec)) return "Mapping[str, str | int | bool]";
  return spec.is_list ? fmt::format("{0} | Sequence[{0}]", value_type(spec)) : value_type(spec);
}

[[noreturn]] void refuse_type(const OptionSpec& spec, nb::handle value) {
  nb::raise_type_error("%s must be %s, not %s", keyword_of(spec).c_str(), type_of(spec).c_str(),
                       nb::inst_name(value).c_str());
}

bool is_instance(nb::handle value, const char* module, const char* name) {
  return nb::isinstance(value, nb::object(nb::module_::import_(module).attr(name)));
}

std::string flag_text(nb::handle value) { return value.is(Py_True) ? "true" : "false"; }

/// A `Path` is taken only for the user's own files: elsewhere it could mean either disk.
std::string value_text(const OptionSpec& spec, nb::handle value) {
  const bool is_bool = nb::isinstance<nb::bool_>(value);
  if (spec.kind == ValueKind::flag) {
    if (is_bool) return flag_text(value);
  } else if (spec.kind == ValueKind::number) {
    if (!is_bool && PyIndex_Check(value.ptr()) != 0) {
      return text_of(nb::str(checked(PyNumber_Index(value.ptr()))));
    }
  } else if (nb::isinstance<nb::str>(value)) {
    return text_of(value);
  } else if (spec.kind == ValueKind::local_path && is_instance(value, "os", "PathLike")) {
    return text_of(checked(PyOS_FSPath(value.ptr())));
  } else if (spec.kind == ValueKind::duration && is_instance(value, "datetime", "timedelta")) {
    return fmt::format("{:.0f}ms", nb::cast<double>(value.attr("total_seconds")()) * 1000);
  }
  refuse_type(spec, value);
}

std::vector<std::string> setting_texts(const OptionSpec& spec, nb::handle settings) {
  if (!is_instance(settings, "collections.abc", "Mapping")) refuse_type(spec, settings);
  std::vector<std::string> texts;
  for (const nb::handle key : settings) {
    const nb::object value = settings[key];
    if (!nb::isinstance<nb::str>(value) && !nb::isinstance<nb::int_>(value)) {
      refuse_type(spec, value);
    }
    texts.push_back(
        fmt::format("{}={}", text_of(key),
                    nb::isinstance<nb::bool_>(value) ? flag_text(value) : text_of(nb::str(value))));
  }
  return texts;
}

std::vector<std::string> texts_for(const OptionSpec& spec, nb::handle value) {
  if (is_settings(spec)) return setting_texts(spec, value);
  const bool is_many = spec.is_list && !nb::isinstance<nb::str>(value) &&
                       is_instance(value, "collections.abc", "Sequence");
  if (!is_many) return {value_text(spec, value)};
  std::vector<std::string> texts;
  for (const nb::handle each : value) texts.push_back(value_text(spec, each));
  // A list of patterns that turned out empty must not select everything.
  if (texts.empty()) fail(ErrorCode::usage, "{} is empty; give None to omit it", keyword_of(spec));
  return texts;
}

}  // namespace

OptionValues option_values(const std::vector<OptionSpec>& specs, const nb::dict& keywords) {
  OptionValues values;
  for (const auto& [key, value] : keywords) {
    const std::string keyword = text_of(key);
    const auto spec = std::ranges::find(specs, keyword, keyword_of);
    if (spec == specs.end() || !has_keyword(*spec)) {
      nb::raise_type_error("unexpected keyword argument '%s'", keyword.c_str());
    }
    if (value.is_none()) continue;
    std::vector<std::string> texts = texts_for(*spec, value);
    if (!texts.empty()) values.emplace(spec->name, std::move(texts));
  }
  return values;
}

nb::list describe(const std::vector<OptionSpec>& specs) {
  nb::list described;
  for (const OptionSpec& spec : specs) {
    if (spec.positional || !has_keyword(spec)) continue;
    described.append(nb::make_tuple(to_python(keyword_of(spec)), to_python(type_of(spec)),
                                    to_python(spec.help)));
  }
  return described;
}

std::vector<std::string> with_texts(std::vector<std::string> others, const OptionValues& values) {
  for (const auto& [name, texts] : values) others.insert(others.end(), texts.begin(), texts.end());
  return others;
}

Session::Session(const nb::dict& keywords)
    : texts(with_texts({}, option_values(client_declaration().specs(), keywords))),
      client(bind_options(client_declaration(), keywords)) {}

}  // namespace howdah::python
