// Several files into one: -getmerge, -appendToFile and -concat.

#include <unistd.h>

#include <algorithm>

#include "base/own_file.h"
#include "base/path.h"
#include "base/random.h"
#include "cli/dfs/content.h"
#include "cli/dfs/destination.h"
#include "cli/dfs/file_copy.h"
#include "cli/dfs/tree.h"
#include "cli/dfs/verbs.h"
#include "store/hdfs_features.h"

namespace howdah::cli::dfs {
namespace {

void getmerge(Shell& shell) {
  const Flags flags = shell.arguments.take_flags({.flags = "nl skip-empty-file", .least = 2});
  const Item target = shell.paths.local(shell.arguments.take_last());
  if (target.is_directory()) refuse(target.shown, is_a_directory);
  own_file(target.shown);
  std::vector<Item> files;
  shell.each([&](const Item& item) {
    if (!item.is_directory()) return files.push_back(item);
    std::ranges::copy_if(children(shell, item), std::back_inserter(files), &Item::is_file);
  });
  if (shell.failures() > 0) return;

  const auto writer = create_staged(target.store(), target.at.path, staging(true));
  const ByteSink sink = [&](std::string_view bytes) { writer->write(bytes); };
  shell.each(files, [&](const Item& file) {
    if (shell.failures() > 0) return;
    pour_in_turn(shell, file, sink);
    if (flags.contains("nl") && (file.entry.size > 0 || !flags.contains("skip-empty-file"))) {
      shell.in_turn([&] { sink("\n"); });
    }
  });
  if (shell.failures() > 0) return;
  writer->commit();
  remove_crcs(target);
}

/// An erasure-coded file grows only by whole new blocks, so they are written apart and joined on.
void append_blocks(const Facet<HdfsFeatures>& features, const Item& target,
                   const std::function<void(const ByteSink&)>& produce) {
  const Location real = real_location(target.at);
  const std::string part = join_path(parent_path(real.path), staging_prefix(base_name(real.path))) +
                           random_name().append(staging_suffix);
  const std::unique_ptr<Writer> writer = real.store->create(part, {.permissions = 0600});
  bool is_empty = true;
  produce([&](std::string_view bytes) {
    is_empty = false;
    writer->write(bytes);
  });
  if (is_empty) return;
  writer->commit();
  const CleanupScope settle;
  const Result<void> joined = features->concat(features.path, {part}).result();
  if (!joined) std::ignore = real.store->remove(part, false).result();
  unwrap(joined);
}

void append_to_file(Shell& shell) {
  Arguments& arguments = shell.arguments;
  if (arguments.words.size() < 2) refuse("missing destination argument");
  const bool in_new_block = arguments.take_flags({.flags = "n", .least = 2}).contains("n");
  const Item target = take_destination(shell);
  const bool reads_input = std::erase(arguments.words, "-") > 0;
  const std::vector<Item> sources = shell.take_local_items();
  if (reads_input && !sources.empty()) {
    refuse("stdin (-) must be the sole input argument when present");
  }
  // Nothing is appended unless all can be, so that the call can be repeated.
  for (const Item& source : sources) {
    if (!source.exists) refuse(source.at.path);
    if (source.is_directory()) refuse(std::string(is_a_directory));
    if (!is_stream(source)) source.store().open(source.at.path);
  }
  if (shell.failures() > 0) return;
  const auto produce = [&](const ByteSink& sink) {
    if (reads_input) pour_descriptor(STDIN_FILENO, sink);
    for (const Item& source : sources) pour(source, sink);
  };
  const auto features = find_facet<HdfsFeatures>(target.at);
  if (in_new_block && features && target.is_file() &&
      (*features)->summary(features->path).get().is_erasure_coded()) {
    return append_blocks(*features, target, produce);
  }
  const std::unique_ptr<Writer> writer = target.store().append(target.at.path);
  produce([&](std::string_view bytes) { writer->write(bytes); });
  writer->commit();
  remove_crcs(target);
}

constexpr std::string_view concat_synopsis = "<target path> <src path> <src path> ...";

void concat(Shell& shell) {
  const std::vector<Item> items = shell.take_items();
  if (items.empty()) refuse(fmt::format("Target path not specified. {}", concat_synopsis));
  if (items.size() < 3) {
    refuse(fmt::format("The number of source paths is less than 2. {}", concat_synopsis));
  }
  // Else a first glob without a match would make the first source the target.
  if (shell.failures() > 0) return;
  const Item& target = items.front();
  if (!target.is_file()) {
    refuse(fmt::format("Target path {} does not exist or is not file.", target.qualified()));
  }
  const Location real = real_location(target.at);
  std::vector<std::string> parts;
  for (const Item& part : std::span(items).subspan(1)) {
    if (!part.is_file()) refuse(part.qualified() + " does not exist or is not file.");
    const Location at = real_location(part.at);
    if (at.store != real.store) {
      misuse(fmt::format("Wrong FS: {}, expected: {}", part.qualified(), real.store->url("")));
    }
    parts.push_back(at.path);
  }
  const auto features = find_facet<HdfsFeatures>(real);
  if (!features) {
    const std::string url = real.url();
    refuse(fmt::format("`Dest filesystem '{}' doesn't support concat.': {}",
                       url.substr(0, url.find(':')), input_output));
  }
  (*features)->concat(real.path, parts).get();
}

}  // namespace

Verbs join_verbs() {
  return {{.name = "getmerge",
           .synopsis = "[-nl] [-skip-empty-file] <src> <localdst>",
           .help = R"(
Joins files, and the files in directories, into one local file.

-nl               a line end after each
-skip-empty-file  but not after an empty one)",
           .run = getmerge},
          {.name = "appendToFile",
           .synopsis = "[-n] <localsrc> ... <dst>",
           .help = R"(
Adds local files, or standard input for -, to the end of a file, which is made
if need be. An erasure-coded file needs -n, and then gets new blocks.)",
           .run = append_to_file,
           .changes = true},
          {.name = "concat",
           .synopsis = concat_synopsis,
           .help = R"(
Moves the blocks of the sources to the end of the target, and removes the
sources. All must be in one directory.)",
           .run = concat,
           .changes = true}};
}

}  // namespace howdah::cli::dfs
