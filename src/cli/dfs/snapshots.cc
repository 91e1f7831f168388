// -createSnapshot, -deleteSnapshot and -renameSnapshot.

#include "cli/dfs/shell.h"
#include "cli/dfs/verbs.h"
#include "store/hdfs_features.h"

namespace howdah::cli::dfs {
namespace {

using Change = std::function<std::string(const Facet<HdfsFeatures>&, const Item&)>;

/// Makes `change` in the directory that the one argument left names, and prints what it gives.
void change_snapshots(Shell& shell, std::string_view operation, const Change& change) {
  const std::string argument = shell.arguments.words.front();
  const std::vector<Item> items = shell.take_items();
  shell.each(items, [](const Item& item) {
    if (!item.is_directory()) refuse(item.shown, is_no_directory);
  });
  if (shell.failures() > 0) return;
  if (items.size() > 1) refuse(argument, "Too many matches");
  shell.print(change(facet<HdfsFeatures>(items.front(), operation), items.front()) + '\n');
}

void require_words(const Shell& shell, std::size_t count) {
  if (shell.arguments.words.size() != count) misuse("Incorrect number of arguments.");
}

void create_snapshot(Shell& shell) {
  const std::size_t count = shell.arguments.words.size();
  if (count == 0) misuse("<snapshotDir> is missing.");
  if (count > 2) misuse("Too many arguments.");
  const std::string name = count == 2 ? shell.arguments.take_last() : "";
  change_snapshots(shell, "createSnapshot", [&](const Facet<HdfsFeatures>& root, const Item&) {
    return "Created snapshot " + root->create_snapshot(root.path, name).get();
  });
}

void delete_snapshot(Shell& shell) {
  require_words(shell, 2);
  const std::string name = shell.arguments.take_last();
  change_snapshots(shell, "deleteSnapshot", [&](const Facet<HdfsFeatures>& root, const Item& item) {
    root->delete_snapshot(root.path, name).get();
    return fmt::format("Deleted snapshot {} under {}", name, item.qualified());
  });
}

void rename_snapshot(Shell& shell) {
  require_words(shell, 3);
  const std::string to = shell.arguments.take_last();
  const std::string from = shell.arguments.take_last();
  change_snapshots(shell, "renameSnapshot", [&](const Facet<HdfsFeatures>& root, const Item& item) {
    root->rename_snapshot(root.path, from, to).get();
    return fmt::format("Renamed snapshot {} to {} under {}", from, to, item.qualified());
  });
}

}  // namespace

Verbs snapshot_verbs() {
  return {
      {.name = "createSnapshot",
       .synopsis = "<snapshotDir> [<snapshotName>]",
       .help = "Takes a snapshot of a directory that allows them. The default name is the time.",
       .run = create_snapshot,
       .changes = true},
      {.name = "deleteSnapshot",
       .synopsis = "<snapshotDir> <snapshotName>",
       .help = "Deletes a snapshot of a directory.",
       .run = delete_snapshot,
       .changes = true},
      {.name = "renameSnapshot",
       .synopsis = "<snapshotDir> <oldName> <newName>",
       .help = "Gives a snapshot of a directory another name.",
       .run = rename_snapshot,
       .changes = true}};
}

}  // namespace howdah::cli::dfs
