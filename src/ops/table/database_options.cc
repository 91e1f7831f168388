#include "ops/table/database_options.h"

namespace howdah {
namespace {

template <class Field>
auto from(Field FromDatabase::* field) {
  return [field](LoadOptions& options) -> Field& { return options.from.*field; };
}

template <class Field>
auto to(Field ToDatabase::* field) {
  return [field](ExtractOptions& options) -> Field& { return options.to.*field; };
}

}  // namespace

Declaration<LoadOptions> with_database(Declaration<LoadOptions> others) {
  using F = FromDatabase;
  return std::move(others)
      .add(from(&F::database),
           {.name = "from",
            .value_name = "DATABASE",
            .help = "Read postgresql://..., sqlite:FILE, odbc:STRING or a saved connection"})
      .add(from(&F::table),
           {.name = "table", .value_name = "[SCHEMA.]NAME", .help = "The table to read there"})
      .add(from(&F::query), {.name = "query", .value_name = "SQL", .help = "Or a query"})
      .add(from(&F::split_by), {.name = "split-by",
                                .value_name = "COLUMN",
                                .help = "Read ranges of this column in parallel"})
      .add(from(&F::readers),
           {.name = "readers", .minimum = 1, .help = "The connections for that (default: 4)"})
      .add(from(&F::incremental), {.name = "incremental",
                                   .value_name = "COLUMN",
                                   .help = "Append only rows past the last run's, by this column"})
      .add(from(&F::last_value), {.name = "last-value",
                                  .value_name = "VALUE",
                                  .help = "Start past this value if DIR has no mark yet"})
      .add(from(&F::wait_for_writers),
           {.name = "wait-for-writers",
            .help = "For transactions that could commit below the mark (default: 1m)"});
}

Declaration<ExtractOptions> with_database(Declaration<ExtractOptions> others) {
  using T = ToDatabase;
  return std::move(others)
      .add(to(&T::database),
           {.name = "to",
            .value_name = "DATABASE",
            .help = "Write to postgresql://..., sqlite:FILE, odbc:STRING or a saved connection"})
      .add(to(&T::table), {.name = "table",
                           .value_name = "[SCHEMA.]NAME",
                           .help = "The table that gets the rows, all or none"})
      .add(to(&T::mode), {.name = "export-mode", .help = "How they enter it (default: insert)"},
           {{"insert", ExportMode::insert},
            {"replace", ExportMode::replace},
            {"upsert", ExportMode::upsert}})
      .add(to(&T::key), {.name = "key",
                         .value_name = "A,B,...",
                         .help = "What upsert matches rows by (default: the primary key)"})
      .add(to(&T::allow_empty), {.name = "allow-empty", .help = "Let replace empty the table"});
}

}  // namespace howdah
