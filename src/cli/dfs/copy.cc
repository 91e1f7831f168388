// -cp, -put, -get, -mv and their other names.

#include <unistd.h>

#include <algorithm>
#include <optional>

#include "base/path.h"
#include "base/text.h"
#include "cli/dfs/content.h"
#include "cli/dfs/destination.h"
#include "cli/dfs/file_copy.h"
#include "cli/dfs/tree.h"
#include "cli/dfs/verbs.h"
#include "ops/copy/small_copier.h"

namespace howdah::cli::dfs {
namespace {

class TreeCopy {
 public:
  TreeCopy(Shell& shell, CopyRules rules) : shell_(shell), rules_(std::move(rules)) {}

  void run(const std::vector<Item>& sources, const Item& destination) {
    check_destination(destination, sources.size(), rules_.overwrites);
    const Descent descent{.visit = [this](const Item& source) { visit(source); },
                          .leave = [this](const Item& source) { leave(source); }};
    shell_.each(sources, [&](const Item& source) {
      top_ = target_for(source, destination);
      refuse_half_raw(source, top_);
      if (sources.size() > 1) shell_.claim(top_.at);
      walk(shell_, source, descent);
    });
  }

 private:
  /// Ciphertext is of no use without the attributes that only a raw copy keeps.
  static void refuse_half_raw(const Item& source, const Item& target) {
    constexpr std::string_view raw = "/.reserved/raw";
    if (is_within(source.at.path, raw) == is_within(target.at.path, raw)) return;
    refuse(source.shown, fmt::format("Either both source and target must be in '{}' or neither: "
                                     "Operation not supported",
                                     raw));
  }

  void visit(const Item& source) {
    directories_.resize(source.depth);
    Item target = source.depth == 0 ? top_ : directories_.back().child(source.entry.name);
    // A directory that was made just now holds nothing.
    const bool may_exist = source.depth == 0 || directories_.back().exists;
    if (!source.is_directory()) {
      if (start_if_small(source, target, may_exist)) return;
      if (!small_pool_) small_pool_.emplace(small_files_at_once(source.store(), target.store()));
      WorkerPool& pool = is_small_file(source.entry) ? *small_pool_ : shell_.pool();
      return shell_.then(pool.submit([this, source, may_exist, target = std::move(target)] {
        // Asked first, since a hidden file would change the time of the directory.
        if (may_exist && !rules_.overwrites && exists(target.at)) refuse(target.shown, file_exists);
        copy_file(copier_, source, target, rules_);
      }));
    }
    if (may_exist) target.look_up();
    if (target.is_directory() && rules_.removes_source) refuse(target.shown, file_exists);
    if (target.exists && !target.is_directory()) refuse(target.shown, is_no_directory);
    if (!target.exists) target.store().make_directories(target.at.path, 0777).get();
    directories_.push_back(std::move(target));
  }

  /// False unless the file needs no more than copying, and can share that work with others.
  bool start_if_small(const Item& source, const Item& target, bool may_exist) {
    const bool needs_more =
        !rules_.preserved.empty() || rules_.removes_source || rules_.writes_crcs;
    if (needs_more || source.is_link || !small_.suits(source.entry, target.at) ||
        is_stream(source) || (may_exist && exists(target.at))) {
      return false;
    }
    const auto prepare = [target, overwrites = rules_.overwrites](const SourceFile&) {
      if (overwrites) remove_crcs(target);
      return staging_where_free(overwrites);
    };
    shell_.then(
        small_.start(
            {.source = source.at, .entry = source.entry, .target = target.at, .prepare = prepare}),
        [target](const Result<void>& copied) { put_in_place(target, [&] { unwrap(copied); }); });
    return true;
  }

  void leave(const Item& source) {
    if (rules_.preserved.empty() && !rules_.removes_source) return;
    shell_.in_turn([this, source, target = directories_.at(source.depth)] {
      finish_copy(source, target, rules_);
    });
  }

  Shell& shell_;
  CopyRules rules_;
  Copier copier_;
  SmallCopier small_{copier_};
  Item top_;
  /// The targets of the directories that the walk is in, as they were before it came.
  std::vector<Item> directories_;
  std::optional<WorkerPool> small_pool_;
};

/// -t and -q size Java's thread pool, and -d spares it a rename: nothing to do here.
Flags take_copy_flags(Shell& shell, std::string_view names, std::size_t least) {
  Flags flags =
      shell.arguments.take_flags({.flags = names, .flags_with_value = "t q", .least = least});
  for (const char* name : {"t", "q"}) {
    if (flags.contains(name)) require_number(flags.at(name), 32);
  }
  return flags;
}

CopyRules rules_of(const Flags& flags) {
  return {.overwrites = flags.contains("f"),
          .preserved = flags.contains("p") ? "top" : "",
          .writes_crcs = flags.contains("crc")};
}

std::string take_preserved(Arguments& arguments) {
  const auto end = std::ranges::find(arguments.words, "--");
  const auto word = std::find_if(arguments.words.begin(), end,
                                 [](const std::string& one) { return one.starts_with("-p"); });
  if (word == end) return "";
  const std::string letters = *word == "-p" ? "top" : to_lower(word->substr(2));
  if (const std::size_t wrong = letters.find_first_not_of("topax"); wrong != std::string::npos) {
    misuse(fmt::format("No attribute for {}", letters[wrong]));
  }
  arguments.words.erase(word);
  return letters;
}

void cp(Shell& shell) {
  const std::string preserved = take_preserved(shell.arguments);
  CopyRules rules = rules_of(take_copy_flags(shell, "f d", 2));
  rules.preserved = preserved;
  const Item destination = take_destination(shell);
  TreeCopy(shell, rules).run(shell.take_items(), destination);
}

void get(Shell& shell) {
  const Flags flags = take_copy_flags(shell, "crc ignoreCrc p f", 1);
  if (flags.contains("ignoreCrc")) shell.paths.set(ignore_checksums_key, "true");
  Arguments& arguments = shell.arguments;
  const Item destination =
      shell.paths.local(arguments.words.size() < 2 ? "." : arguments.take_last());
  TreeCopy(shell, rules_of(flags)).run(shell.take_items(), destination);
}

void upload(Shell& shell, bool removes_source) {
  const Flags flags = take_copy_flags(shell, "f p l d", 1);
  if (flags.contains("l")) shell.paths.set("dfs.replication", "1");
  CopyRules rules = rules_of(flags);
  rules.removes_source = removes_source;
  const Item destination = take_destination(shell);
  const std::vector<Item> sources = shell.take_local_items();
  if (sources.size() != 1 || sources.front().shown != "-") {
    return TreeCopy(shell, rules).run(sources, destination);
  }
  write_file(target_for(sources.front(), destination), rules.overwrites,
             [](const ByteSink& sink) { pour_descriptor(STDIN_FILENO, sink); });
}

void put(Shell& shell) { upload(shell, false); }

void move_from_local(Shell& shell) {
  if (std::ranges::contains(shell.arguments.words, "-t")) misuse("Illegal option -t");
  upload(shell, true);
}

void explain_move(const Item& source, Item target, const Error& error) {
  if (ends_run(error) || error.code() == ErrorCode::outcome_unknown) throw Error(error);
  target.look_up();
  if (target.exists) refuse(target.shown, file_exists);
  if (error.code() == ErrorCode::not_found &&
      !error.remote_type().ends_with("AccessControlException")) {
    refuse(source.shown, input_output);
  }
  throw Error(error);
}

void mv(Shell& shell) {
  shell.arguments.take_flags({.least = 2});
  const Item destination = take_destination(shell);
  const std::vector<Item> sources = shell.take_items();
  check_destination(destination, sources.size(), false);
  shell.each(sources, [&](const Item& source) {
    const Item target = target_for(source, destination);
    if (source.at.store != target.at.store)
      refuse(source.shown, "Does not match target filesystem");
    shell.claim(target.at);
    shell.then(source.store().rename(source.at.path, target.at.path, {}),
               [&source, target](const Result<void>& moved) {
                 if (!moved) explain_move(source, target, moved.error());
               });
  });
}

constexpr std::string_view put_synopsis =
    "[-f] [-p] [-l] [-d] [-t <thread count>] [-q <thread pool queue size>] <localsrc> ... <dst>";
constexpr std::string_view put_help = R"(
Uploads local files and directories, or standard input for -. Several need a
directory to go to. A file shows once it is whole.

-f  replaces files
-p  keeps times, owner and mode
-l  with one replica
-d, -t and -q have no effect: files always move in parallel.)";
constexpr std::string_view get_synopsis =
    "[-f] [-p] [-crc] [-ignoreCrc] [-t <thread count>] [-q <thread pool queue size>] <src> ... "
    "<localdst>";
constexpr std::string_view get_help = R"(
Downloads files and directories. Several need a directory to go to.

-f          replaces files
-p          keeps times, owner and mode
-crc        writes each file's checksums beside it, as .NAME.crc
-ignoreCrc  also takes bytes that fail their checksums
-t and -q have no effect: files always move in parallel.)";

}  // namespace

Verbs copy_verbs() {
  return {
      {.name = "put", .synopsis = put_synopsis, .help = put_help, .run = put, .changes = true},
      {.name = "copyFromLocal",
       .synopsis = put_synopsis,
       .help = put_help,
       .run = put,
       .changes = true},
      {.name = "get", .synopsis = get_synopsis, .help = get_help, .run = get},
      {.name = "copyToLocal", .synopsis = get_synopsis, .help = get_help, .run = get},
      {.name = "moveFromLocal",
       .synopsis = "[-f] [-p] [-l] [-d] <localsrc> ... <dst>",
       .help = "As -put, and removes each local file once its copy is safe.",
       .run = move_from_local,
       .changes = true},
      {.name = "moveToLocal",
       .synopsis = "<src> <localdst>",
       .help = "Fails, as it does in Hadoop. Use 'howdah copy --move'.",
       .run = [](Shell&) { refuse("Option '-moveToLocal' is not implemented yet."); }},
      {.name = "cp",
       .synopsis = "[-f] [-p | -p[topax]] [-d] [-t <thread count>] [-q <thread pool queue size>] "
                   "<src> ... <dst>",
       .help = R"(
Copies files and directories, also between file systems. Several need a
directory to go to. A file shows once it is whole.

-f  replaces files
-p  keeps times (t), owner (o) and mode (p); or what its letters name, where a
    is the ACL and x the extended attributes
-d, -t and -q have no effect: files always move in parallel.)",
       .run = cp,
       .changes = true},
      {.name = "mv",
       .synopsis = "<src> ... <dst>",
       .help = "Renames within one file system, and replaces nothing. Several need a directory.",
       .run = mv,
       .changes = true}};
}

}  // namespace howdah::cli::dfs
