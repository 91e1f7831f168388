// What files hold: -cat, -text, -head, -tail and -checksum.

#include <algorithm>

#include "base/hex.h"
#include "cli/dfs/content.h"
#include "cli/dfs/verbs.h"
#include "hadoop/conf/configuration.h"
#include "store/served_checksums.h"

namespace howdah::cli::dfs {
namespace {

constexpr std::uint64_t end_size = 1024;

ByteSink to_output(Shell& shell) {
  return [&shell](std::string_view bytes) { shell.print_data(bytes); };
}

void take_read_flags(Shell& shell) {
  if (shell.arguments.take_flags({.flags = "ignoreCrc"}).contains("ignoreCrc")) {
    shell.paths.set(ignore_checksums_key, "true");
  }
}

void cat(Shell& shell) {
  take_read_flags(shell);
  shell.each([&](const Item& item) {
    item.require_file();
    pour_in_turn(shell, item, to_output(shell));
  });
}

void text(Shell& shell) {
  take_read_flags(shell);
  shell.each([&](const Item& item) {
    item.require_file();
    pour_as_text(item, to_output(shell));
  });
}

std::unique_ptr<Reader> open_named(Shell& shell) {
  const Item item = shell.paths.named(shell.arguments.words.front());
  item.require_file();
  return item.store().open_listed(item.at.path, item.entry);
}

void head(Shell& shell) {
  shell.arguments.take_flags({.most = 1});
  const std::unique_ptr<Reader> file = open_named(shell);
  file->stream(0, std::min(file->size(), end_size), to_output(shell));
}

void tail(Shell& shell) {
  const Flags flags =
      shell.arguments.take_flags({.flags = "f", .flags_with_value = "s", .most = 1});
  const bool follows = flags.contains("f");
  const bool has_pause = follows && flags.contains("s") && !flags.at("s").empty();
  const std::int64_t pause = has_pause ? require_number(flags.at("s"), 64) : 0;
  for (std::optional<std::uint64_t> printed;; sleep_for(Duration(pause > 0 ? pause : 5000))) {
    const std::unique_ptr<Reader> file = open_named(shell);
    const std::uint64_t size = file->size();
    const std::uint64_t from = std::min(printed.value_or(size - std::min(size, end_size)), size);
    file->stream(from, size - from, to_output(shell));
    shell.flush();
    if (!follows) return;
    printed = size;
  }
}

ChecksumMode chosen_mode(Shell& shell) {
  const std::string name =
      shell.paths.settings().get("dfs.checksum.combine.mode").value_or("MD5MD5CRC");
  return name == "COMPOSITE_CRC" ? ChecksumMode::composite_crc : ChecksumMode::md5_of_blocks;
}

std::string checksum_of(const Item& item, ChecksumMode mode) {
  const auto sums = find_facet<Checksums>(item.at);
  const auto served = find_facet<ServedChecksums>(item.at);
  if (!sums && !served) return "NONE";
  const std::optional<FileChecksum> sum =
      sums ? (*sums)->checksum(sums->path, mode) : (*served)->served_checksum(served->path);
  if (!sum) refuse(item.shown, "its blocks have no checksum in common in this mode");
  return fmt::format("{}\t{}", sum->algorithm, encode_hex(sum->bytes));
}

void checksum(Shell& shell) {
  const bool with_block_size = shell.arguments.take_flags({.flags = "v"}).contains("v");
  const ChecksumMode mode = chosen_mode(shell);
  shell.each([&](const Item& item) {
    item.require_file();
    shell.then(shell.pool().submit([&item, mode] { return checksum_of(item, mode); }),
               [&](Result<std::string> sum) {
                 shell.print(fmt::format(
                     "{}\t{}{}\n", item.shown, unwrap(std::move(sum)),
                     with_block_size ? fmt::format("\tBlockSize={}", item.entry.block_size) : ""));
               });
  });
}

}  // namespace

Verbs display_verbs() {
  return {{.name = "cat",
           .synopsis = "[-ignoreCrc] <src> ...",
           .help = "Prints files. With -ignoreCrc, also bytes that fail their checksums.",
           .run = cat},
          {.name = "text",
           .synopsis = "[-ignoreCrc] <src> ...",
           .help = R"(
Prints files, decompressed. A SequenceFile gives a line for each record, with a
tab between key and value.)",
           .run = text},
          {.name = "head",
           .synopsis = "<file>",
           .help = "Prints the first 1024 bytes of a file.",
           .run = head},
          {.name = "tail",
           .synopsis = "[-f] [-s <sleep interval>] <file>",
           .help = R"(
Prints the last 1024 bytes of a file.

-f  goes on with what is appended
-s  the milliseconds between two looks (5000))",
           .run = tail},
          {.name = "checksum",
           .synopsis = "[-v] <src> ...",
           .help = R"(
Prints each file's checksum, which the DataNodes work out; with -v also its block
size. -D dfs.checksum.combine.mode=COMPOSITE_CRC gives one that does not depend
on the block size.)",
           .run = checksum}};
}

}  // namespace howdah::cli::dfs
