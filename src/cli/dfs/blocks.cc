// Changes to a file's blocks, which the cluster finishes later: -setrep and -truncate.

#include <algorithm>

#include "cli/dfs/tree.h"
#include "cli/dfs/verbs.h"
#include "store/block_locations.h"
#include "store/hdfs_features.h"

namespace howdah::cli::dfs {
namespace {

constexpr std::chrono::seconds between_looks{1};

std::int64_t take_number(Shell& shell, unsigned bits, std::string_view complaint) {
  const std::string text = shell.arguments.take_first();
  if (!parse_number(text, bits)) shell.warn(complaint);
  return require_number(text, bits);
}

void await_replicas(Shell& shell, const Item& item, std::size_t wanted) {
  constexpr unsigned looks_for_each_dot = 10;
  shell.print(fmt::format("Waiting for {} ...", item.shown));
  const auto locations = find_facet<BlockLocations>(item.at);
  bool has_warned = false;
  for (unsigned looks = 0; locations; ++looks) {
    const std::vector<BlockLocation> blocks = (*locations)->locate_blocks(locations->path).get();
    const auto wrong = std::ranges::find_if(
        blocks, [&](const BlockLocation& block) { return block.hosts.size() != wanted; });
    if (wrong == blocks.end()) break;
    if (wrong->hosts.size() > wanted && !std::exchange(has_warned, true)) {
      shell.print(
          "\nWARNING: the waiting time may be long for DECREASING the number of replications.\n");
    }
    if (looks % looks_for_each_dot == 0) shell.print(".");
    shell.flush();
    sleep_for(between_looks);
  }
  shell.print(" done\n");
}

void setrep(Shell& shell) {
  const bool waits = shell.arguments.take_flags({.flags = "R w", .least = 2}).contains("w");
  const std::int64_t replicas =
      take_number(shell, 16, "Illegal replication, a positive integer expected");
  if (replicas < 1) misuse("replication must be >= 1");
  std::vector<Item> awaited;
  const auto conclude = [&](const Item& item, bool is_set) {
    if (is_set) {
      if (waits) awaited.push_back(item);
      return shell.print(fmt::format("Replication {} set: {}\n", replicas, item.shown));
    }
    if (!usage_of(item).get().is_erasure_coded())
      refuse("Could not set replication for: " + item.shown);
    shell.print(fmt::format(
        "Did not set replication for: {}, because it's an erasure coded file.\n", item.shown));
  };
  const auto visit = [&](const Item& item) {
    if (item.is_directory()) return;
    if (!item.is_file()) refuse(item.shown, "Symlinks unsupported");
    // Java's other stores say yes, and do nothing.
    const auto features = find_facet<HdfsFeatures>(item.at);
    shell.then(features ? (*features)->set_replication(features->path,
                                                       static_cast<std::uint16_t>(replicas))
                        : Future<bool>(Result<bool>(true)),
               [&conclude, item](Result<bool> set) { conclude(item, unwrap(std::move(set))); });
  };
  shell.each([&](const Item& item) { walk(shell, item, {.visit = visit}); });
  for (const Item& item : awaited) await_replicas(shell, item, replicas);
}

void truncate(Shell& shell) {
  const bool waits = shell.arguments.take_flags({.flags = "w", .least = 2}).contains("w");
  const std::int64_t given =
      take_number(shell, 64, "Illegal length, a non-negative integer expected");
  if (given < 0) misuse("length must be >= 0");
  const auto length = static_cast<std::uint64_t>(given);
  const auto say_done = [&](const Item& item) {
    shell.print(fmt::format("Truncated {} to length: {}\n", item.shown, length));
  };
  std::vector<Item> awaited;
  shell.each([&](const Item& item) {
    item.require_file();
    if (length > item.entry.size) {
      misuse(
          fmt::format("Cannot truncate to a larger file size. Current size: {}, truncate size: {}.",
                      item.entry.size, length));
    }
    const auto features = facet<HdfsFeatures>(item, "truncate");
    shell.then(features->truncate(features.path, length), [&](Result<bool> is_done) {
      if (unwrap(std::move(is_done))) return say_done(item);
      if (waits) return awaited.push_back(item);
      shell.print(
          fmt::format("Truncating {} to length: {}. Wait for block recovery to complete "
                      "before further updating this file.\n",
                      item.shown, length));
    });
  });
  for (const Item& item : awaited) {
    shell.print(fmt::format("Waiting for {} ...\n", item.shown));
    shell.flush();
    while (item.store().stat(item.at.path).get().size != length) {
      sleep_for(std::chrono::milliseconds(200));
    }
    say_done(item);
  }
}

}  // namespace

Verbs block_verbs() {
  return {{.name = "setrep",
           .synopsis = "[-R] [-w] <rep> <path> ...",
           .help = R"(
Sets the number of replicas of files, and of all files below directories, with
or without -R. With -w it waits until each block has that many.)",
           .run = setrep,
           .changes = true},
          {.name = "truncate",
           .synopsis = "[-w] <length> <path> ...",
           .help = R"(
Cuts files down to a length. A cut inside a block takes the cluster a moment,
which -w waits for.)",
           .run = truncate,
           .changes = true}};
}

}  // namespace howdah::cli::dfs
