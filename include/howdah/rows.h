// What `extract` and `load` share: how rows are written in a directory, and on the user's side.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace howdah {

enum class RowFormat : std::uint8_t {
  /// RFC 4180. Null is an empty field, and the empty string is "".
  csv,
  /// Tabs between fields, backslash escapes, and \N for null.
  tsv,
  /// One JSON object on each line, or an array where the columns have no names.
  jsonl,
};

/// Values pass through as text, unchanged. One that cannot be written as asked is an error.
struct RowOptions {
  /// The directory of files. For `extract` it may also be one file.
  std::string path;

  /// The syntax of the directory's files. "csv", "tsv", "hive", "sqoop1" or "sqoop2".
  std::string dialect = "csv";
  /// The text for null in those files. A string equal to it is still a string.
  std::optional<std::string> null;
  /// Their delimiter: one ASCII character, or an escape such as "\t" or "\001".
  std::optional<std::string> stored_delimiter;
  /// Each of them starts with the column names, which must agree between files.
  bool stored_header = false;
  /// Their codec: "gzip", "deflate", "bzip2", "snappy", "lz4", "zstd", "lzo", "lzop", a Hadoop
  /// class name, "custom" or "none". `extract` needs it only for files that do not tell their own.
  /// Empty means none, but snappy for Parquet.
  std::string compress;
  /// For "custom": the program and arguments that compress (`load`) or decompress (`extract`) from
  /// standard input to standard output. No shell runs it. Quotes group words.
  std::string codec_command;
  /// For "custom": what the names of the compressed files end with.
  std::string codec_extension;

  /// The form of the user's text: the output of `extract`, the input of `load`.
  RowFormat format = RowFormat::csv;
  /// That text starts with the column names.
  bool header = false;
  /// Its delimiter, for csv.
  std::optional<std::string> delimiter;
  /// Its text for null, for csv and tsv.
  std::optional<std::string> input_null;
  /// Its encoding, by iconv's name; empty for UTF-8.
  std::string encoding;

  /// Names for the columns. They win over those of a header.
  std::vector<std::string> columns;
  /// Stop after this many rows.
  std::optional<std::uint64_t> limit;
  /// A local file that takes bad rows as JSON Lines. Without it, the first one is an error.
  std::string rejects;

  /// Told of each further lot of rows and of its size, from any thread, one call at a time.
  std::function<void(std::uint64_t rows, std::uint64_t bytes)> progress;
};

}  // namespace howdah
