// The commands of the shell. Each family of them is a file, which also holds their help.
#pragma once

#include <string_view>
#include <vector>

namespace howdah::cli::dfs {

class Shell;

struct Verb {
  /// Without the dash.
  std::string_view name;
  std::string_view synopsis;
  /// Lines of at most 78 characters.
  std::string_view help;
  void (*run)(Shell& shell) = nullptr;
  /// Whether it may change what its arguments name.
  bool changes = false;
  /// For an old spelling: what to write instead.
  std::string_view replacement;
};

using Verbs = std::vector<Verb>;

Verbs acl_verbs();
Verbs block_verbs();
Verbs copy_verbs();
Verbs create_verbs();
Verbs display_verbs();
Verbs inspect_verbs();
Verbs join_verbs();
Verbs list_verbs();
Verbs permission_verbs();
Verbs remove_verbs();
Verbs snapshot_verbs();
Verbs usage_verbs();
Verbs xattr_verbs();

}  // namespace howdah::cli::dfs
