// -getfacl and -setfacl.

#include <algorithm>

#include "base/acl_text.h"
#include "base/text.h"
#include "cli/dfs/tree.h"
#include "cli/dfs/verbs.h"
#include "store/attributes.h"
#include "store/hdfs_features.h"

namespace howdah::cli::dfs {
namespace {

using Kind = AclEntry::Kind;

void require_one_path(const Arguments& arguments) {
  if (arguments.words.empty()) misuse("<path> is missing");
  if (arguments.words.size() > 1) misuse("Too many arguments");
}

std::string acl_lines(const std::vector<AclEntry>& acl) {
  std::string text;
  for (const AclEntry& entry : acl) {
    text += format_acl_entry(entry);
    const auto mask = std::ranges::find_if(acl, [&](const AclEntry& other) {
      return other.kind == Kind::mask && other.is_default == entry.is_default;
    });
    const bool is_masked = !entry.name.empty() || entry.kind == Kind::group;
    if (is_masked && mask != acl.end() && (entry.rights & ~mask->rights) != 0) {
      text.append("\t#effective:").append(format_rights(entry.rights & mask->rights));
    }
    text += '\n';
  }
  return text + '\n';
}

void getfacl(Shell& shell) {
  const bool recursive = !shell.arguments.take_flags({.flags = "R", .least = 0}).empty();
  require_one_path(shell.arguments);
  const auto print = [&](const Item& item) {
    const Entry& entry = item.entry;
    const std::uint16_t mode = mode_of(entry);
    shell.print(fmt::format("# file: {}\n# owner: {}\n# group: {}\n", item.shown, entry.owner,
                            entry.group));
    if ((mode & 01000U) != 0) shell.print((mode & 1U) != 0 ? "# flags: --t\n" : "# flags: --T\n");
    if (!entry.has_acl) return shell.print(acl_lines(whole_acl(mode, {})));
    const auto attributes = facet<Attributes>(item, "getAclStatus");
    shell.then(attributes->acl(attributes.path), [&shell, mode](Result<std::vector<AclEntry>> acl) {
      shell.print(acl_lines(whole_acl(mode, unwrap(std::move(acl)))));
    });
  };
  shell.each(
      [&](const Item& item) { walk(shell, item, {.visit = print, .is_recursive = recursive}); });
}

std::vector<AclEntry> take_entries(Arguments& arguments, bool with_rights) {
  if (arguments.words.empty()) misuse("Missing arguments: <acl_spec> <path>");
  if (arguments.words.size() < 2) misuse("Missing either <acl_spec> or <path>");
  const std::string list = arguments.take_first();
  std::vector<AclEntry> entries;
  for (const std::string_view text : split(list, ',')) {
    if (text.empty()) continue;
    const Result<AclEntry> entry = attempt([&] { return parse_acl_entry(text, with_rights); });
    if (!entry) misuse(entry.error().message());
    entries.push_back(*entry);
  }
  if (entries.empty()) misuse("Missing <acl_spec> entry");
  return entries;
}

Future<void> change_acl(const Item& item, const std::string& flag,
                        const std::vector<AclEntry>& entries) {
  if (flag == "b" || flag == "-set") {
    const auto attributes = facet<Attributes>(item, flag == "b" ? "removeAcl" : "setAcl");
    return flag == "b" ? attributes->remove_acl(attributes.path)
                       : attributes->set_acl(attributes.path, entries);
  }
  const AclEdit edit = flag == "m"   ? AclEdit::merge
                       : flag == "x" ? AclEdit::remove
                                     : AclEdit::remove_defaults;
  const auto features = facet<HdfsFeatures>(item, acl_edit_name(edit));
  return features->edit_acl(features.path, edit, entries);
}

void setfacl(Shell& shell) {
  Flags flags = shell.arguments.take_flags({.flags = "b k R m x -set", .least = 0});
  const bool recursive = flags.erase("R") > 0;
  if (flags.size() > 1) misuse("Specified flags contains both remove and modify flags");
  const std::string flag = flags.empty() ? "" : flags.begin()->first;
  const bool has_entries = flag == "m" || flag == "x" || flag == "-set";
  const auto entries =
      has_entries ? take_entries(shell.arguments, flag != "x") : std::vector<AclEntry>();
  require_one_path(shell.arguments);
  if (flag.empty()) misuse("Expected one of -b, -k, -m, -x or --set options");

  // Only a directory has default entries.
  std::vector<AclEntry> for_files = entries;
  if (recursive) std::erase_if(for_files, [](const AclEntry& entry) { return entry.is_default; });
  const auto change = [&](const Item& item) {
    const std::vector<AclEntry>& own = item.is_directory() ? entries : for_files;
    return has_entries && own.empty() ? Future<void>() : change_acl(item, flag, own);
  };
  const bool locks_out = std::ranges::any_of(entries, [](const AclEntry& entry) {
    return !entry.is_default && entry.kind == Kind::user && entry.name.empty() &&
           (entry.rights & 5U) != 5;
  });
  change_trees(shell, {.change = change,
                       .is_recursive = recursive,
                       .changes_access = [&](const Entry&) { return locks_out; }});
}

}  // namespace

Verbs acl_verbs() {
  return {{.name = "getfacl",
           .synopsis = "[-R] <path>",
           .help = "Prints access control lists; with -R also of all below.",
           .run = getfacl},
          {.name = "setfacl",
           .synopsis = "[-R] [{-b|-k} {-m|-x <acl_spec>} <path>]|[--set <acl_spec> <path>]",
           .help = R"(
Changes an access control list. Entries such as user:ana:rw- or
default:group:etl:r-x are separated by commas.

-m     adds or changes entries
-x     removes entries, which are given without rights
--set  replaces the list; it needs entries for user, group and other
-b     leaves only what the mode says
-k     removes the default entries
-R     also of all below)",
           .run = setfacl,
           .changes = true}};
}

}  // namespace howdah::cli::dfs
