#include "ops/load/load.h"

#include <algorithm>

#include "connection/connections.h"
#include "connection/local_name.h"
#include "ops/load/append_check.h"
#include "ops/load/from_database.h"
#include "ops/load/inputs.h"
#include "ops/load/table_writer.h"
#include "ops/table/column_label.h"
#include "ops/table/layouts.h"
#include "ops/table/rejects.h"
#include "ops/table/stored_format.h"
#include "rows/convert.h"
#include "rows/stored/stored.h"
#include "store/lookups.h"

namespace howdah {
namespace {

constexpr unsigned max_parts = 10'000;

/// One load, from a source of rows to the commit.
class Loader {
 public:
  Loader(const LoadOptions& options, Location directory, table::LoadMode mode)
      : options_(options),
        directory_(std::move(directory)),
        appends_(mode == table::LoadMode::append),
        rejects_(options, directory_),
        staged_(directory_, mode),
        result_{.path = directory_.url()} {}

  /// `input_size` is where the positions of the source's lots end, if that is known.
  void write(rows::RowSource& source, std::optional<std::uint64_t> input_size) {
    const TableWriter writer(options_, source.columns());
    const rows::Columns stored = table::columns_as_stored(options_, writer.stored_columns());
    if (appends_) check_fits(directory_, options_, stored);
    staged_.set_label(table::column_label(options_, stored));
    const Written written =
        writer.write(source, *directory_.store, staged_,
                     {.parts = options_.parts, .input_size = input_size.value_or(0)},
                     {.limit = options_.limit.value_or(rows::all_rows),
                      .progress = options_.progress,
                      .reject = rejects_.sink()});
    result_.rows = written.rows;
    result_.bytes = written.bytes;
    // A table without rows still gets its files, which tell its columns.
    if (written.rows == 0 && !appends_) {
      result_.bytes += writer.add_empty(staged_, std::max(options_.parts, 1U));
    }
    has_rows_ = result_.rows > 0 && !source.is_blank();
  }

  void write_from_database() {
    const auto reader = read_database(options_, staged_);
    write(*reader, std::nullopt);
    if (const rows::database::Increment* increment = reader->increment()) {
      staged_.set_mark(increment->mark());
      result_.held_back = increment->note();
    }
  }

  LoadResult commit() {
    result_.rejected = rejects_.finish();
    commit_load(staged_, has_rows_ || options_.allow_empty, result_);
    return std::move(result_);
  }

 private:
  const LoadOptions& options_;
  Location directory_;
  bool appends_;
  table::Rejects rejects_;
  table::StagedLoad staged_;
  LoadResult result_;
  bool has_rows_ = false;
};

/// Parquet is read from its end, so it takes the way of stored files.
void load_parquet(const Client& client, const LoadOptions& options, Loader& loader) {
  std::shared_ptr<Store> local;
  std::vector<rows::StoredFile> files;
  for (const std::string& name : options.inputs) {
    Location file = client.connections().resolve(as_local_path(name), Intent::read);
    local = std::move(file.store);
    // Its size tells how many may be opened ahead.
    files.push_back({.path = file.path, .entry = stat_if_any(*local, file.path)});
  }
  loader.write(*rows::open_stored(*local, std::move(files), {.columns = options.columns}),
               std::nullopt);
}

}  // namespace

void check_load(const LoadOptions& options) {
  check_load_options(options);
  table::user_side(options);
}

table::LoadMode check_load_options(const LoadOptions& options) {
  if (options.append && options.overwrite) {
    fail(ErrorCode::usage, "--append and --overwrite exclude each other");
  }
  if (options.header && options.format == RowFormat::jsonl) {
    fail(ErrorCode::usage, "--header does not apply to jsonl, whose objects carry the names");
  }
  if (options.parts > max_parts) fail(ErrorCode::usage, "--parts is at most {}", max_parts);
  table::check_stored_format(options);
  check_from(options);
  if (options.overwrite) return table::LoadMode::overwrite;
  const bool appends = options.append || !options.from.incremental.empty();
  return appends ? table::LoadMode::append : table::LoadMode::create;
}

rows::ReadOptions input_side(const LoadOptions& options) {
  rows::ReadOptions user = table::user_side(options);
  user.utf8_advice = "name its encoding with --encoding, such as windows-1252";
  user.skip_lines = options.skip_lines;
  return user;
}

void commit_load(table::StagedLoad& staged, bool may_replace, LoadResult& result) {
  result.files = staged.parts();
  table::Committed committed = staged.commit(may_replace);
  result.trash = std::move(committed.trash);
  result.warning = std::move(committed.warning);
}

LoadResult load(const Client& client, const LoadOptions& options, const TextSource& source) {
  const table::LoadMode mode = check_load_options(options);
  rows::ReadOptions user = input_side(options);
  Location directory = client.connections().resolve(options.path, Intent::change);
  LoadInputs inputs(options.inputs, source);
  Loader loader(options, std::move(directory), mode);

  if (!options.from.database.empty()) {
    loader.write_from_database();
    return loader.commit();
  }
  if (inputs.are_parquet()) {
    load_parquet(client, options, loader);
    return loader.commit();
  }

  const bool needs_size = options.parts > 1 && options.partition_by.empty();
  const bool is_all_read = user.encoding.empty() && !options.limit;
  const std::optional<std::uint64_t> size =
      needs_size && is_all_read ? inputs.text_size() : std::nullopt;
  if (size) user.chunk_size = PartPlan{.parts = options.parts, .input_size = *size}.lot_size();
  rows::TableReader reader([&] { return inputs.next(); }, user);
  loader.write(reader, size);
  return loader.commit();
}

}  // namespace howdah
