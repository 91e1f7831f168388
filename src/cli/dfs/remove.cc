// -rm, -rmdir and -expunge.

#include <unistd.h>

#include <ctime>
#include <map>

#include "base/descriptor.h"
#include "base/environment.h"
#include "base/path.h"
#include "base/text.h"
#include "base/time.h"
#include "cli/dfs/tree.h"
#include "cli/dfs/verbs.h"
#include "hadoop/conf/configuration.h"
#include "store/hdfs_features.h"
#include "store/trash.h"

namespace howdah::cli::dfs {
namespace {

constexpr std::string_view trash_logger = "fs.TrashPolicyDefault";

/// How long the client's configuration wants the trash kept.
std::chrono::duration<double, std::ratio<60>> trash_interval(Shell& shell) {
  return std::chrono::duration<double, std::ratio<60>>(
      shell.paths.settings().get_real("fs.trash.interval").value_or(0));
}

std::string home_trash(const Store& store) {
  return join_path(is_local(store) ? environment_variable("HOME").value_or("/") : store.home(),
                   trash_name);
}

/// Asks until standard input says yes or no. Its end is a no.
bool is_confirmed(Shell& shell, const std::string& question) {
  for (;;) {
    shell.note(question + " (Y or N) ");
    std::string line;
    for (char next = 0; next != '\n'; line += next) {
      if (read_some(STDIN_FILENO, {&next, 1}, "standard input") == 0) return false;
    }
    const std::string answer = to_lower(trim(line));
    if (answer == "y" || answer == "yes" || answer == "n" || answer == "no")
      return answer[0] == 'y';
    shell.note(fmt::format("Invalid input: {}\n", trim(line)));
  }
}

class Removal {
 public:
  Removal(Shell& shell, const Flags& flags)
      : shell_(shell),
        flags_(flags),
        is_recursive_(flags.contains("r") || flags.contains("R")),
        skips_trash_(flags.contains("skipTrash")) {}

  void remove(const Item& item) {
    if (item.is_directory() && !is_recursive_) refuse(item.shown, is_a_directory);
    item.store().require_movable(item.at.path);
    if (!skips_trash_ && move_to_trash(item)) return;
    if (item.at.path == "/") refuse(item.shown, input_output);
    if (flags_.contains("safely") && !is_safe(item)) return;
    shell_.then(item.store().remove(item.at.path, is_recursive_), [&](const Result<void>& removed) {
      if (failed_with(removed, ErrorCode::not_found)) refuse(item.shown, input_output);
      unwrap(removed);
      shell_.print(fmt::format("Deleted {}\n", item.shown));
    });
  }

 private:
  [[noreturn]] static void refuse_trash(const std::string& cause) {
    refuse(cause + ". Consider using -skipTrash option");
  }

  bool move_to_trash(const Item& item) {
    const Item real{.at = real_location(item.at)};
    std::optional<std::string> root = real.store().trash_root(real.at.path);
    // Java gives every store a trash if the client's configuration has one.
    if (!root && trash_interval(shell_).count() > 0) root = home_trash(real.store());
    if (!root || is_within(real.at.path, *root)) return false;
    if (is_within(*root, real.at.path)) {
      refuse_trash(fmt::format("Cannot move \"{}\" to the trash, as it contains the trash",
                               real.qualified()));
    }
    const Trash& trash = trashes_.try_emplace(&real.store(), real.store()).first->second;
    shell_.then(
        trash.move(real.at.path, *root), [&, real, bin = *root](const Result<std::string>& moved) {
          if (failed_with(moved, ErrorCode::not_found))
            refuse("File does not exist: " + item.qualified());
          if (!moved && !ends_run(moved.error())) {
            const std::string text =
                fmt::format("Failed to move {} to trash {}/Current{}: {}", real.qualified(),
                            real.store().url(bin), real.at.path, words_of(moved.error()));
            // Java's hint is lost after a server's stack trace.
            moved.error().trace().empty() ? refuse_trash(text) : refuse(text);
          }
          shell_.log(trash_logger, fmt::format("Moved: '{}' to trash at: {}", real.qualified(),
                                               real.store().url(unwrap(moved))));
        });
    return true;
  }

  bool is_safe(const Item& item) {
    const std::int64_t limit = shell_.paths.settings()
                                   .get_integer("hadoop.shell.safely.delete.limit.num.files")
                                   .value_or(100);
    if (limit <= 0) return true;
    const std::int64_t files = usage_of(item).get().all.files;
    if (files <= limit) return true;
    shell_.drain();
    if (is_confirmed(shell_, fmt::format("Proceed deleting {} files?", files))) return true;
    shell_.note("Delete aborted at user request.\n\n");
    return false;
  }

  Shell& shell_;
  const Flags& flags_;
  bool is_recursive_;
  bool skips_trash_;
  std::map<Store*, Trash> trashes_;
};

void rm(Shell& shell) {
  const Flags flags = shell.arguments.take_flags({.flags = "f r R skipTrash safely"});
  const bool forces = flags.contains("f");
  Removal removal(shell, flags);
  shell.each(
      shell.take_items(!forces), [&](const Item& item) { removal.remove(item); },
      forces ? [](const Item&) {} : Visit());
}

void rmr(Shell& shell) {
  shell.arguments.words.emplace_front("-r");
  rm(shell);
}

void rmdir(Shell& shell) {
  const bool ignores_full =
      !shell.arguments.take_flags({.flags = "-ignore-fail-on-non-empty"}).empty();
  shell.each([&](const Item& item) {
    if (!item.is_directory()) refuse(item.shown, is_no_directory);
    shell.in_parallel([&] {
      if (item.store().list(item.at.path).get().entries.empty()) {
        return item.store().remove(item.at.path, false).get();
      }
      if (!ignores_full) refuse(item.shown, "Directory is not empty");
    });
  });
}

/// A checkpoint is named for the local time at which it was made.
std::optional<Timestamp> checkpoint_time(const std::string& name) {
  for (const char* format : {"%y%m%d%H%M%S", "%y%m%d%H%M"}) {
    std::tm parts{.tm_isdst = -1};
    if (name.size() >= 10 && ::strptime(name.c_str(), format, &parts) != nullptr) {
      return Timestamp(std::chrono::seconds(std::mktime(&parts)));
    }
  }
  return std::nullopt;
}

void make_checkpoint(Shell& shell, const Item& trash) {
  constexpr int most_attempts = 1000;
  const std::string current = join_path(trash.at.path, "Current");
  const std::string name = join_path(trash.at.path, local_time(current_time(), "%y%m%d%H%M%S"));
  for (int tried = 0;; ++tried) {
    const std::string path = tried == 0 ? name : fmt::format("{}-{}", name, tried);
    const Result<void> made = trash.store().rename(current, path, {}).result();
    if (failed_with(made, ErrorCode::not_found)) return;
    if (failed_with(made, ErrorCode::already_exists) && tried < most_attempts) continue;
    unwrap(made);
    return shell.log(trash_logger, "Created trash checkpoint: " + path);
  }
}

void expunge_trash(Shell& shell, Item trash, bool all) {
  trash.look_up();
  if (!trash.is_directory()) return;
  if (all) make_checkpoint(shell, trash);
  for (const Item& checkpoint : children(shell, trash)) {
    const std::optional<Timestamp> made = checkpoint_time(checkpoint.entry.name);
    if (!made || (!all && current_time() - *made <= trash_interval(shell))) continue;
    trash.store().remove(checkpoint.at.path, true).get();
    shell.log(trash_logger, "Deleted trash checkpoint: " + checkpoint.at.path);
  }
  if (!all) make_checkpoint(shell, trash);
}

void expunge(Shell& shell) {
  const Flags flags = shell.arguments.take_flags(
      {.flags = "immediate", .flags_with_value = "fs", .least = 0, .most = 2});
  if (flags.contains("fs") && !flags.at("fs").empty())
    shell.paths.set("fs.defaultFS", flags.at("fs"));
  const Item root = shell.paths.named("/");
  std::set<std::shared_ptr<Store>> stores;
  for (const Item& point : mount_points(shell, root)) stores.insert(real_location(point.at).store);
  if (stores.empty()) stores.insert(root.at.store);
  for (const std::shared_ptr<Store>& store : stores) {
    const auto features = find_facet<HdfsFeatures>({.store = store, .path = "/"});
    std::vector<std::string> trashes =
        features ? (*features)->further_trashes() : std::vector<std::string>();
    trashes.push_back(home_trash(*store));
    for (const std::string& path : trashes) {
      expunge_trash(shell, {.shown = path, .at = {.store = store, .path = path}},
                    flags.contains("immediate"));
    }
  }
}

}  // namespace

Verbs remove_verbs() {
  return {{.name = "rm",
           .synopsis = "[-f] [-r|-R] [-skipTrash] [-safely] <src> ...",
           .help = R"(
Moves files to the trash, or deletes them where there is none.

-f          a missing path is no error
-r, -R      directories too
-skipTrash  deletes for good
-safely     asks before it deletes more files than
            hadoop.shell.safely.delete.limit.num.files (100))",
           .run = rm,
           .changes = true},
          {.name = "rmr", .run = rmr, .changes = true, .replacement = "-rm -r"},
          {.name = "rmdir",
           .synopsis = "[--ignore-fail-on-non-empty] <dir> ...",
           .help = "Removes empty directories. With the flag, one that is not empty is no error.",
           .run = rmdir,
           .changes = true},
          {.name = "expunge",
           .synopsis = "[-immediate] [-fs <path>]",
           .help = R"(
Deletes the checkpoints in your trash that are older than fs.trash.interval,
and makes a new one of what was deleted since the last.

-immediate  empties the trash
-fs         of this file system)",
           .run = expunge,
           .changes = true}};
}

}  // namespace howdah::cli::dfs
