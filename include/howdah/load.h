#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "howdah/client.h"
#include "howdah/database.h"
#include "howdah/error.h"
#include "howdah/rows.h"

namespace howdah {

/// What the codec of a SequenceFile is applied to.
enum class SequenceCompression : std::uint8_t {
  /// Blocks of rows. Each row is a Text key, as in Sqoop2.
  block,
  /// Each row, which is then a Text value, as in Hive: Hadoop compresses no record's key.
  record,
};

struct LoadOptions : RowOptions {
  /// Local files, plain, compressed or SequenceFiles, read in this order. "-" is the source.
  /// They may also all be Parquet.
  std::vector<std::string> inputs;
  /// A database to read instead.
  FromDatabase from;
  /// Lines to pass over at the start of each input, such as a title.
  std::uint64_t skip_lines = 0;
  /// "text", "sequence" or "parquet".
  std::string file_format = "text";
  /// For Parquet, the columns' types: "id:bigint,price:decimal(12,2)", or types alone in order.
  /// Other columns keep the type that their source gives them, which for text is string.
  std::string schema;
  /// For SequenceFiles with a codec; `block` if not given.
  std::optional<SequenceCompression> sequence_compression;
  /// The number of files, up to 10,000. With 0, a new one starts after each 128 MiB.
  unsigned parts = 0;
  /// Columns whose values name Hive's `key=value` directories, and are left out of the files.
  /// `parts` is then the most files in each.
  std::vector<std::string> partition_by;
  /// Add to what the directory holds.
  bool append = false;
  /// Replace what the directory holds. That goes to the trash, where there is one.
  bool overwrite = false;
  /// Let `overwrite` replace data with no rows.
  bool allow_empty = false;
};

struct LoadResult {
  /// In full, with scheme and authority.
  std::string path;
  /// The new files' paths below the directory, in the order of their rows.
  std::vector<std::string> files;
  std::uint64_t rows = 0;
  /// The rows that went to `rejects` instead.
  std::uint64_t rejected = 0;
  /// As stored.
  std::uint64_t bytes = 0;
  /// The directory in the trash that holds what was replaced, if any.
  std::string trash;
  /// Why tidying up failed after the commit. The load is complete, and the next one tidies up.
  std::optional<Error> warning;
  /// Tells of rows that an incremental load has left for a later one; else empty.
  std::string held_back;
};

/// Puts the next bytes into the buffer and returns how many; 0 at the end. Calls never overlap, but
/// may come from any thread.
using TextSource = std::function<std::size_t(std::span<char>)>;

/// Writes the rows of `options.from` or `options.inputs`, else of `source`, else of standard input,
/// as part files in a directory, and commits them all or none.
///
///     howdah::LoadOptions options;
///     options.path = "/warehouse/orders";
///     options.inputs = {"orders.csv"};
///     options.compress = "gzip";
///     howdah::load(client, options);
///
/// Throws Error, and then nothing was loaded, unless its code is `outcome_unknown`.
LoadResult load(const Client& client, const LoadOptions& options, const TextSource& source = {});

}  // namespace howdah
