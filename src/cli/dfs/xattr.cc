// -getfattr and -setfattr.

#include <algorithm>

#include "base/hex.h"
#include "base/text.h"
#include "cli/dfs/tree.h"
#include "cli/dfs/verbs.h"
#include "store/attributes.h"
#include "store/hdfs_features.h"

namespace howdah::cli::dfs {
namespace {

using AttributeList = std::vector<ExtendedAttribute>;

void require_one_path(const Arguments& arguments) {
  if (arguments.words.empty()) misuse("<path> is missing.");
  if (arguments.words.size() > 1) misuse("Too many arguments.");
}

void check_name(std::string_view name) {
  const std::size_t dot = name.find('.');
  const bool has_space = dot != std::string_view::npos &&
                         std::ranges::contains(split("user trusted security system raw", ' '),
                                               to_lower(name.substr(0, dot)));
  if (has_space && dot + 1 == name.size()) misuse("XAttr name cannot be empty.");
  if (!has_space) {
    misuse(
        "An XAttr name must be prefixed with user/trusted/security/system/raw, followed by a '.'");
  }
}

std::string line_of(const ExtendedAttribute& attribute, std::string_view encoding) {
  const auto& [name, value] = attribute;
  if (value.empty()) return name + '\n';
  if (encoding == "hex") return fmt::format("{}=0x{}\n", name, encode_hex(value));
  if (encoding == "base64") return fmt::format("{}=0s{}\n", name, encode_base64(value));
  return fmt::format("{}=\"{}\"\n", name, value);
}

/// Java prints them in the order of a HashMap's buckets.
void sort_as_java(AttributeList& attributes) {
  std::uint32_t buckets = 16;
  while (attributes.size() > buckets / 4 * 3) buckets *= 2;
  std::ranges::stable_sort(attributes, {}, [&](const ExtendedAttribute& attribute) {
    std::uint32_t hash = 0;
    for (const char letter : attribute.name)
      hash = (hash * 31) + static_cast<unsigned char>(letter);
    return (hash ^ (hash >> 16U)) % buckets;
  });
}

Future<AttributeList> read_attributes(const Item& item, const std::optional<std::string>& name) {
  if (!name) {
    const auto attributes = facet<Attributes>(item, "getXAttrs");
    return attributes->extended_attributes(attributes.path);
  }
  check_name(*name);
  const auto features = facet<HdfsFeatures>(item, "getXAttr");
  return features->extended_attribute(features.path, *name).map([name](Result<std::string> value) {
    return AttributeList{{.name = *name, .value = unwrap(std::move(value))}};
  });
}

void getfattr(Shell& shell) {
  Arguments& arguments = shell.arguments;
  std::optional<std::string> name = arguments.take_value_anywhere("-n");
  const std::string given = arguments.take_value_anywhere("-e").value_or("text");
  const std::string encoding = to_lower(given);
  if (encoding != "text" && encoding != "hex" && encoding != "base64") {
    misuse("Invalid/unsupported encoding option specified: " + given);
  }
  const bool recursive = arguments.take_anywhere("-R");
  const bool dumps = arguments.take_anywhere("-d");
  if (!dumps && !name) misuse("Must specify '-n name' or '-d' option.");
  if (dumps) name.reset();
  require_one_path(arguments);

  const auto print_lines = [&](Result<AttributeList> read) {
    AttributeList attributes = unwrap(std::move(read));
    sort_as_java(attributes);
    for (const ExtendedAttribute& attribute : attributes) shell.print(line_of(attribute, encoding));
  };
  const auto print = [&](const Item& item) {
    shell.print(fmt::format("# file: {}\n", item.shown));
    Future<AttributeList> call = read_attributes(item, name);
    // Java does not enter a directory that fails.
    if (recursive && item.is_directory()) return print_lines(call.result());
    shell.then(std::move(call), print_lines);
  };
  shell.each(
      [&](const Item& item) { walk(shell, item, {.visit = print, .is_recursive = recursive}); });
}

std::string decode_value(const std::string& text) {
  const std::string start = to_lower(text.substr(0, 2));
  if (start == "0x" || start == "0s") {
    std::optional<std::string> bytes = (start == "0x" ? decode_hex : decode_base64)(text.substr(2));
    if (!bytes)
      refuse(fmt::format("the value after {} must be {}", start,
                         start == "0x" ? "hexadecimal" : "base64"));
    return *std::move(bytes);
  }
  const bool is_quoted = text.size() > 1 && text.starts_with('"') && text.ends_with('"');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

void setfattr(Shell& shell) {
  Arguments& arguments = shell.arguments;
  const std::optional<std::string> name = arguments.take_value_anywhere("-n");
  const std::string value = decode_value(arguments.take_value_anywhere("-v").value_or(""));
  const std::optional<std::string> removed = arguments.take_value_anywhere("-x");
  if (name && removed) misuse("Can not specify both '-n name' and '-x name' option.");
  if (!name && !removed) misuse("Must specify '-n name' or '-x name' option.");
  require_one_path(arguments);
  const std::string chosen = name.value_or(removed.value_or(""));
  shell.each([&](const Item& item) {
    check_name(chosen);
    if (removed) {
      const auto features = facet<HdfsFeatures>(item, "removeXAttr");
      return shell.then(features->remove_extended_attribute(features.path, chosen));
    }
    const auto attributes = facet<Attributes>(item, "setXAttr");
    shell.then(
        attributes->set_extended_attribute(attributes.path, {.name = chosen, .value = value}));
  });
}

}  // namespace

Verbs xattr_verbs() {
  return {{.name = "getfattr",
           .synopsis = "[-R] {-n name | -d} [-e en] <path>",
           .help = R"(
Prints extended attributes.

-n  the one of this name
-d  all
-e  values as text, hex or base64
-R  also of all below)",
           .run = getfattr},
          {.name = "setfattr",
           .synopsis = "{-n name [-v value] | -x name} <path>",
           .help = R"(
Sets (-n) or removes (-x) an extended attribute, such as user.origin. A value is
text, which may be in double quotes; hexadecimal after 0x; or base64 after 0s.)",
           .run = setfattr,
           .changes = true}};
}

}  // namespace howdah::cli::dfs
