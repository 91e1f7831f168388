#include "hadoop/conf/variables.h"

#include <unistd.h>

#include "base/accounts.h"
#include "base/descriptor.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"

namespace howdah::hadoop {
namespace {

constexpr int max_substitutions = 20;

/// The first "${name}" whose name is not empty and holds no space or '$'; empty if there is none.
std::string_view first_reference(std::string_view text) {
  for (std::size_t start = text.find("${"); start != std::string_view::npos;
       start = text.find("${", start + 1)) {
    const std::size_t end = text.find_first_of("} $", start + 2);
    if (end == std::string_view::npos) break;
    if (text[end] == '}' && end > start + 2) return text.substr(start, end + 1 - start);
  }
  return {};
}

/// `reference` is "X", "X-default" (if unset) or "X:-default" (if unset or empty).
std::optional<std::string> from_environment(std::string_view reference) {
  const std::size_t dash = reference.find('-');
  std::string name(reference.substr(0, dash));
  if (dash == std::string_view::npos) return environment_variable(name);
  const bool also_if_empty = name.ends_with(':');
  if (also_if_empty) name.pop_back();
  std::optional<std::string> value = environment_variable(name);
  if (!value || (also_if_empty && value->empty())) value = reference.substr(dash + 1);
  return value;
}

std::optional<std::string> system_property(std::string_view name) {
  if (name == "user.name") return user_name(::getuid());
  if (name == "user.home") return environment_variable("HOME");
  if (name == "hadoop.home.dir") return environment_variable("HADOOP_HOME");
  if (name == "java.io.tmpdir") return "/tmp";
  if (name == "file.separator") return "/";
  return std::nullopt;
}

std::optional<std::string> hadoop_default(std::string_view name) {
  if (name == "hadoop.tmp.dir") return "/tmp/hadoop-${user.name}";
  if (name == "fs.defaultFS") return "file:///";
  if (name == "io.file.buffer.size") return "4096";
  if (name == "dfs.replication") return "3";
  if (name == "dfs.blocksize") return "134217728";
  if (name == "dfs.user.home.dir.prefix") return "/user";
  return std::nullopt;
}

/// A secret's own file. Hadoop has no such reference, and no property of Java's starts so.
std::string from_file(const std::string& path) {
  constexpr std::size_t max_size = 65536;
  const Result<std::string> text = attempt([&] { return read_whole_file(path, max_size); });
  if (!text) fail(ErrorCode::configuration, "a setting refers to {}", text.error().message());
  return std::string(trim(without_bom(*text)));
}

std::optional<std::string> value_of(std::string_view name, const RawSettings& settings) {
  constexpr std::string_view env = "env.";
  if (name.starts_with("file./")) return from_file(std::string(name.substr(name.find('/'))));
  return (name.starts_with(env) ? from_environment(name.substr(env.size())) : system_property(name))
      .or_else([&] { return settings(name); })
      .or_else([&] { return hadoop_default(name); });
}

}  // namespace

std::optional<std::string> expand_variables(const std::string& text, const RawSettings& settings) {
  std::string expanded = text;
  for (int count = 0; count < max_substitutions; ++count) {
    const std::string_view reference = first_reference(expanded);
    if (reference.empty()) return expanded;
    const auto value = value_of(reference.substr(2, reference.size() - 3), settings);
    if (!value) return expanded;
    if (value->contains(reference)) return text;  // It refers to itself.
    const auto start = static_cast<std::size_t>(reference.data() - expanded.data());
    expanded.replace(start, reference.size(), *value);
  }
  return std::nullopt;
}

}  // namespace howdah::hadoop
