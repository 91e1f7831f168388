#include "ops/table/options.h"

#include <fmt/format.h>

#include "base/text.h"
#include "ops/table/database_options.h"

namespace howdah {
namespace {

/// Help for the options whose sense depends on the direction.
struct UserSideHelp {
  std::string_view path;
  std::string_view format;
  std::string_view header;
  std::string_view delimiter;
  std::string_view null;
  std::string_view encoding;
  std::string_view compress;
  std::string_view codec_command;
};

template <class O>
Declaration<O> row_declaration(const UserSideHelp& help) {
  return Declaration<O>()
      .add(&O::path, {.name = "dir",
                      .kind = ValueKind::path,
                      .positional = true,
                      .required = true,
                      .value_name = "DIR",
                      .help = help.path})
      .add(&O::dialect, {.name = "dialect",
                         .value_name = "csv|tsv|hive|sqoop1|sqoop2",
                         .help = "The syntax of the files in DIR (default: csv)"})
      .add(&O::null, {.name = "null", .help = "Their text for null (default: the dialect's)"})
      .add(&O::stored_delimiter, {.name = "stored-delimiter",
                                  .value_name = "CHAR",
                                  .help = "Their delimiter, such as ';', '\\t' or '\\001'"})
      .add(&O::stored_header,
           {.name = "stored-header", .help = "Each of them starts with the column names"})
      .add(&O::compress, {.name = "compress", .value_name = "CODEC", .help = help.compress})
      .add(&O::codec_command,
           {.name = "codec-command", .value_name = "COMMAND", .help = help.codec_command})
      .add(&O::codec_extension, {.name = "codec-extension",
                                 .value_name = ".EXT",
                                 .help = "The extension of the files that this command is for"})
      .add(&O::format, {.name = "format", .help = help.format},
           {{"csv", RowFormat::csv}, {"tsv", RowFormat::tsv}, {"jsonl", RowFormat::jsonl}})
      .add(&O::header, {.name = "header", .help = help.header})
      .add(&O::delimiter, {.name = "delimiter", .value_name = "CHAR", .help = help.delimiter})
      .add(&O::input_null, {.name = "input-null", .help = help.null})
      .add(&O::encoding, {.name = "encoding", .value_name = "NAME", .help = help.encoding})
      .add(&O::columns,
           {.name = "columns", .value_name = "A,B,...", .help = "Names for the columns"})
      .add(&O::rejects, {.name = "rejects",
                         .kind = ValueKind::local_path,
                         .help = "Write bad rows to this local file as JSON Lines, and go on"})
      .add(&O::limit, {.name = "limit", .help = "Stop after this many rows"});
}

void split_names(std::vector<std::string>& names) {
  for (const std::string& list : std::exchange(names, {})) {
    for (const std::string_view name : split(list, ',')) names.emplace_back(trim(name));
  }
}

}  // namespace

const Declaration<ExtractOptions>& extract_declaration() {
  using O = ExtractOptions;
  static const auto declaration =
      row_declaration<O>({.path = "The directory to read, or one file",
                          .format = "The form of the output (default: csv)",
                          .header = "Start the output with the column names",
                          .delimiter = "The output's delimiter",
                          .null = "The output's text for null",
                          .encoding = "The output's encoding (default: UTF-8)",
                          .compress = "Their codec, where neither name nor content tells it",
                          .codec_command = "A program that decompresses them, such as 'xz -d'"})
          .add(&O::output,
               {.name = "output",
                .kind = ValueKind::local_path,
                .help = "Write this local file, whole or not at all; compressed by its extension"})
          .add(&O::hidden, {.name = "hidden", .help = "Also read names that start with _ or ."})
          .add(&O::recursive, {.name = "recursive", .help = "Also read subdirectories"})
          .add(&O::partition_columns, {.name = "no-partition-columns",
                                       .negated = true,
                                       .help = "Do not add key=value directories as last columns"})
          .add(&O::state, {.name = "state",
                           .kind = ValueKind::local_path,
                           .help = "Read only what earlier runs with this file did not"})
          .add(&O::globs,
               {.name = "glob", .kind = ValueKind::glob, .help = "Read only what matches"})
          .add(&O::parts,
               {.name = "parts",
                .minimum = 1,
                .help = "The most partitions to work on at once (default: by the cores)"});
  static const auto whole = with_database(declaration);
  return whole;
}

const Declaration<LoadOptions>& load_declaration() {
  using O = LoadOptions;
  static const auto declaration =
      row_declaration<O>(
          {.path = "The directory to write",
           .format = "The form of the input (default: csv)",
           .header = "Each input starts with the column names",
           .delimiter = "The input's delimiter",
           .null = "The input's text for null",
           .encoding = "The input's encoding (default: UTF-8)",
           .compress = "Their codec: gzip, deflate, bzip2, snappy, lz4, zstd, lzo, lzop or custom",
           .codec_command = "For custom: a program that compresses them, such as 'xz -3'"})
          .add(&O::inputs,
               {.name = "input",
                .kind = ValueKind::local_path,
                .takes_many = true,
                .help = "Read these local files, plain or compressed, not standard input"})
          .add(&O::skip_lines, {.name = "skip-lines",
                                .help = "Pass over this many lines at the start of each input"})
          .add(&O::file_format, {.name = "file-format",
                                 .value_name = "text|sequence|parquet",
                                 .help = "The format of the files (default: text)"})
          .add(&O::schema, {.name = "schema",
                            .value_name = "NAME:TYPE,...",
                            .help = "The columns' types in Parquet (default: string)"})
          .add(&O::sequence_compression,
               {.name = "sequence-compression",
                .help = "What a SequenceFile's codec is applied to (default: block)"},
               {{"block", SequenceCompression::block}, {"record", SequenceCompression::record}})
          .add(&O::parts, {.name = "parts",
                           .minimum = 1,
                           .help = "Their number (default: one for each 128 MiB)"})
          .add(&O::partition_by,
               {.name = "partition-by",
                .value_name = "COLUMN",
                .help = "Write key=value directories by this column; may be repeated"})
          .add(&O::append, {.name = "append", .help = "Add to what DIR holds"})
          .add(&O::overwrite, {.name = "overwrite", .help = "Replace what DIR holds"})
          .add(&O::allow_empty,
               {.name = "allow-empty", .help = "Let --overwrite replace data with no rows"});
  static const auto whole = with_database(declaration);
  return whole;
}

std::string rejects_note(const RowOptions& options, std::uint64_t count) {
  return fmt::format("{} bad row{} went to {}", count, count == 1 ? "" : "s", options.rejects);
}

ExtractOptions with_names_split(ExtractOptions options) {
  split_names(options.columns);
  split_names(options.to.key);
  return options;
}

LoadOptions with_names_split(LoadOptions options) {
  split_names(options.columns);
  split_names(options.partition_by);
  return options;
}

}  // namespace howdah
