#include "ops/load/from_database.h"

#include "ops/connection/database.h"
#include "ops/table/layouts.h"

namespace howdah {
namespace {

constexpr unsigned usual_readers = 4;
constexpr unsigned max_readers = 64;
constexpr std::chrono::minutes usual_wait{1};

void refuse_if(bool is_wrong, std::string_view message) {
  if (is_wrong) fail(ErrorCode::usage, "{}", message);
}

}  // namespace

void check_from(const LoadOptions& options) {
  const FromDatabase& from = options.from;
  if (from == FromDatabase()) return;
  refuse_if(from.database.empty(), "--table, --query, --split-by and --incremental need --from");
  refuse_if(from.table.empty() == from.query.empty(), "--from needs either --table or --query");
  refuse_if(!options.inputs.empty() || options.skip_lines > 0 || table::describes_text(options),
            "--input and the options that describe it do not apply with --from; for names in the "
            "stored files give --stored-header");
  refuse_if(from.readers && from.split_by.empty(), "--readers needs --split-by");
  refuse_if(from.readers > max_readers, fmt::format("--readers is at most {}", max_readers));
  refuse_if(from.incremental.empty() && (from.last_value || from.wait_for_writers),
            "--last-value and --wait-for-writers need --incremental");
  refuse_if(!from.incremental.empty() && options.limit,
            "--limit does not go with --incremental, whose mark would pass the rows left out");
}

std::unique_ptr<rows::database::Reader> read_database(const LoadOptions& options,
                                                      const table::StagedLoad& staged,
                                                      bool deals_out) {
  const FromDatabase& from = options.from;
  FoundDatabase found = find_database(from.database);
  rows::database::ReadRequest request{.address = std::move(found.address),
                                      .saved_name = std::move(found.saved_name),
                                      .table = from.table,
                                      .query = from.query,
                                      .split_by = from.split_by,
                                      .readers = from.readers.value_or(usual_readers),
                                      .names = options.columns,
                                      .deals_out = deals_out};
  if (!from.incremental.empty()) {
    request.increment = {.column = from.incremental,
                         .mark = staged.mark(),
                         .last_value = from.last_value,
                         .patience = from.wait_for_writers.value_or(usual_wait)};
    refuse_if(staged.adds_to_data() && !request.increment->mark && !from.last_value,
              "the directory has rows but no mark, so they could be loaded twice; say how far they "
              "go with --last-value, or start afresh with --overwrite");
  }
  auto reader = std::make_unique<rows::database::Reader>(request);
  if (options.stored_header || options.file_format == "parquet" || !options.partition_by.empty()) {
    table::check_distinct(reader->columns().names, ErrorCode::usage, "the query");
  }
  return reader;
}

}  // namespace howdah
