#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "howdah/client.h"
#include "howdah/database.h"
#include "howdah/rows.h"

namespace howdah {

struct ExtractOptions : RowOptions {
  /// A local file, which appears whole or not at all. A codec's extension, such as ".gz",
  /// has it compressed.
  std::string output;
  /// A database to write to instead.
  ToDatabase to;
  /// The descriptor that the sink writes to, if any. Like `output`, it is refused if it is one of
  /// the files to read.
  int output_descriptor = -1;
  /// Also read names that start with '_' or '.'.
  bool hidden = false;
  /// Also read subdirectories. Without it, meeting one is an error.
  bool recursive = false;
  /// With `recursive`, Hive's `key=value` directories give each row last columns.
  bool partition_columns = true;
  /// A local file that remembers what was read, so that each run reads only what is new.
  std::string state;
  /// Read only files whose path below `path` matches, and with `recursive` those in directories
  /// that match.
  std::vector<std::string> globs;
  /// The most partitions to work on at once; 0 follows the cores. The rows do not depend on it.
  unsigned parts = 0;
};

struct ExtractResult {
  /// In full, with scheme and authority.
  std::string path;
  std::uint64_t files = 0;
  std::uint64_t rows = 0;
  /// The rows that went to `rejects` instead.
  std::uint64_t rejected = 0;
  /// Of output.
  std::uint64_t bytes = 0;
  /// With `state`: says which last lines wait for a later run, if any do.
  std::string held_back;
};

/// Takes text in order, some whole rows at a time. The text is valid only during the call. Calls
/// never overlap, but may come from any thread.
using TextSink = std::function<void(std::string_view)>;

/// Reads the rows of a directory's files, in the order of their names, and sends them to
/// `options.to` or `options.output`, or else to `sink`. It sees all of a `load` or none.
///
///     howdah::ExtractOptions options;
///     options.path = "/warehouse/orders";
///     options.format = howdah::RowFormat::jsonl;
///     howdah::extract(client, options, [](std::string_view rows) { std::cout << rows; });
///
/// Throws Error; a bad row's names its file and line. By then `sink` may have had earlier rows.
ExtractResult extract(const Client& client, const ExtractOptions& options,
                      const TextSink& sink = {});

}  // namespace howdah
