#include "ops/table/stored_format.h"

#include "base/text.h"
#include "ops/table/layouts.h"
#include "rows/parquet/parquet.h"
#include "rows/sequence/format.h"
#include "rows/text_format.h"
#include "rows/types/schema.h"

namespace howdah::table {
namespace {

/// Also by Sqoop2's names, TEXT_FILE and SEQUENCE_FILE.
bool is_format(const LoadOptions& options, std::string_view name) {
  const std::string given = to_lower(options.file_format);
  return given == name || given == fmt::format("{}_file", name);
}

void check_sequence_options(const LoadOptions& options, const rows::Codec* codec) {
  const bool is_sequence = is_format(options, "sequence");
  if (options.sequence_compression && (!is_sequence || codec == nullptr)) {
    fail(ErrorCode::usage, "--sequence-compression needs --file-format sequence and --compress");
  }
  if (is_sequence && codec != nullptr && (codec->name == "custom" || codec->name == "lzop")) {
    fail(ErrorCode::usage,
         "Hadoop cannot read a SequenceFile with --compress {}; use another codec", codec->name);
  }
}

void check_parquet_options(const LoadOptions& options) {
  if (options.dialect != "csv" || options.null || options.stored_delimiter ||
      options.stored_header) {
    fail(ErrorCode::usage,
         "--dialect, --null, --stored-delimiter and --stored-header do not apply to Parquet");
  }
  rows::parquet::find_compression(options.codec_command.empty() ? options.compress : "custom");
  rows::parse_schema(options.schema);
}

}  // namespace

void check_stored_format(const LoadOptions& options) {
  if (is_format(options, "parquet")) {
    check_parquet_options(options);
  } else if (!is_format(options, "text") && !is_format(options, "sequence")) {
    fail(ErrorCode::usage, "--file-format {} is not supported; use text, sequence or parquet",
         options.file_format);
  } else if (!options.schema.empty()) {
    fail(ErrorCode::usage, "--schema needs --file-format parquet");
  }
  stored_side(options);
  check_sequence_options(options, chosen_codec(options).get());
}

rows::Columns columns_as_stored(const LoadOptions& options, rows::Columns columns) {
  if (is_format(options, "parquet")) return rows::parquet::complete(std::move(columns));
  columns.types.clear();
  return columns;
}

bool can_store(const LoadOptions& options, const rows::Columns& columns) {
  return columns.count > 0 || !is_format(options, "parquet");
}

std::unique_ptr<rows::FileFormat> make_stored_format(const LoadOptions& options,
                                                     const rows::Columns& columns) {
  if (is_format(options, "parquet")) {
    return rows::parquet::make_format(columns, rows::parquet::find_compression(options.compress));
  }
  const rows::ReadOptions stored = stored_side(options);
  const rows::Buffer header = header_line(stored, columns, "--header");
  if (!is_utf8(header.view())) {
    fail(ErrorCode::bad_input, "the header is not UTF-8; name its encoding with --encoding");
  }
  if (is_format(options, "sequence")) {
    return rows::make_sequence_format(
        {.layout = stored.layout,
         .header = std::string(header.view()),
         .codec = rows::find_codec(options.compress),
         .by_record = options.sequence_compression == SequenceCompression::record},
        columns);
  }
  return rows::make_text_format({.layout = stored.layout,
                                 .header = std::string(header.view()),
                                 .codec = chosen_codec(options)},
                                columns);
}

}  // namespace howdah::table
