#include "ops/extract/extract.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/file_lock.h"
#include "base/text.h"
#include "base/workload.h"
#include "connection/connections.h"
#include "connection/local_name.h"
#include "ops/extract/new_files.h"
#include "ops/extract/partition_columns.h"
#include "ops/extract/to_database.h"
#include "ops/table/layouts.h"
#include "ops/table/rejects.h"
#include "ops/table/select_files.h"
#include "rows/convert.h"
#include "rows/stored/stored.h"
#include "rows/text_format.h"
#include "store/local/local_store.h"
#include "store/staged_writer.h"

namespace howdah {
namespace {

bool writes_file(const ExtractOptions& options) {
  return !options.output.empty() && options.output != "-";
}

/// Refuses to write over, or to the end of, a file that is to be read, under any of its names.
void check_output_is_no_input(const ExtractOptions& options, const Store& store,
                              const std::vector<table::TableFile>& files) {
  struct stat output{};
  const int status = writes_file(options) ? ::stat(options.output.c_str(), &output)
                                          : ::fstat(options.output_descriptor, &output);
  if (status != 0 || !S_ISREG(output.st_mode) || !is_local(store)) return;
  for (const table::TableFile& file : files) {
    struct stat input{};
    if (::stat(file.path.c_str(), &input) == 0 && input.st_dev == output.st_dev &&
        input.st_ino == output.st_ino) {
      fail(ErrorCode::usage, "{}: the output is one of the files being read; write it elsewhere",
           store.url(file.path));
    }
  }
}

struct ChosenFiles {
  std::vector<rows::StoredFile> files;
  /// What leads to each from the root.
  std::vector<std::string> directories;
  std::string held_back;
};

ChosenFiles choose_files(Store& store, std::vector<table::TableFile> all, GivenFiles* given,
                         const rows::Codec* codec) {
  ChosenFiles chosen;
  const auto choose = [&](table::TableFile& file, std::optional<std::uint64_t> from) {
    chosen.files.push_back(
        {.path = std::move(file.path), .entry = file.listed.entry(), .from = from});
    chosen.directories.push_back(std::move(file.below));
  };
  if (given != nullptr) {
    NewFiles found = take_new_files(store, std::move(all), *given, codec);
    for (NewFile& added : found.files) choose(added.file, added.given_size);
    chosen.held_back = std::move(found.held_back);
  } else {
    for (table::TableFile& file : all) choose(file, std::nullopt);
  }
  return chosen;
}

void expect_reading(const std::vector<rows::StoredFile>& files) {
  std::uint64_t bytes = 0;
  for (const rows::StoredFile& file : files) {
    if (file.entry) bytes += file.entry->size - std::min(file.entry->size, file.from.value_or(0));
  }
  workload.bytes.expect(bytes);
}

rows::ConvertOptions conversion(const ExtractOptions& options, table::Rejects& rejects) {
  return {.limit = options.limit.value_or(rows::all_rows),
          .threads = options.parts,
          .progress = options.progress,
          .reject = rejects.sink()};
}

/// Sends the rows as text to the output file, or else to `sink`.
void write_text(const Client& client, const ExtractOptions& options, rows::RowSource& source,
                const TextSink& sink, table::Rejects& rejects, ExtractResult& result) {
  rows::TextFormatOptions text = output_side(options, source.columns(), result.path);
  std::unique_ptr<Writer> file;
  if (writes_file(options)) {
    const std::string& name = options.output;
    text.codec = rows::share(rows::codec_by_extension(name));
    const Location place = client.connections().resolve(as_local_path(name), Intent::change);
    file = create_staged(*place.store, place.path, {.replace = true});
  }
  const auto format = rows::make_text_format(std::move(text), source.columns());
  const auto writer = format->start_file([&](std::string_view bytes) {
    file ? file->write(bytes) : sink(bytes);
    result.bytes += bytes.size();
  });
  result.rows =
      rows::convert(source, *format, conversion(options, rejects),
                    [&](rows::Pack& pack, std::uint64_t /*position*/) { writer->write(pack); });
  writer->finish();
  result.rejected = rejects.finish();
  if (file) file->commit();
}

}  // namespace

rows::ReadOptions source_side(const ExtractOptions& options) {
  rows::ReadOptions stored = table::stored_side(options);
  stored.codec = table::chosen_codec(options);
  if (!table::user_side(options).encoding.empty() || options.format == RowFormat::jsonl) {
    stored.utf8_advice = "only csv and tsv without --encoding pass any bytes on";
  }
  return stored;
}

table::Selection source_selection(const ExtractOptions& options, const rows::ReadOptions& source) {
  return {.hidden = options.hidden,
          .recursive = options.recursive,
          .globs = GlobSet(options.globs),
          .codec = source.codec.get()};
}

rows::TextFormatOptions output_side(const ExtractOptions& options, const rows::Columns& columns,
                                    std::string_view path) {
  if (options.format == RowFormat::jsonl) {
    table::check_distinct(columns.names, ErrorCode::bad_input, path);
    if (!std::ranges::all_of(columns.names, is_utf8)) {
      fail(ErrorCode::bad_input, "{}: a column name is not UTF-8; give --columns", path);
    }
  }
  const rows::ReadOptions user = table::user_side(options);
  return {.layout = user.layout,
          .header = std::string(table::header_line(user, columns, "--stored-header").view()),
          .encoding = user.encoding,
          .name = writes_file(options) ? options.output : "the output"};
}

void check_extract(const ExtractOptions& options) {
  check_to(options);
  table::stored_side(options);
  table::user_side(options);
  table::chosen_codec(options);
  if (!options.state.empty() && options.limit) {
    fail(ErrorCode::usage,
         "--limit and --state exclude each other: the rows left out would never come");
  }
  if (!options.state.empty() && writes_file(options) &&
      real_path(options.state) == real_path(options.output)) {
    fail(ErrorCode::usage, "{}: --state and --output must be two files", options.state);
  }
}

ExtractResult extract(const Client& client, const ExtractOptions& options, const TextSink& sink) {
  return extract(client, options, sink, {});
}

ExtractResult extract(const Client& client, const ExtractOptions& options, const TextSink& sink,
                      const OpenState& open_state) {
  check_extract(options);
  const bool exports = !options.to.database.empty();
  if (!writes_file(options) && !exports && !sink) {
    fail(ErrorCode::usage, "extract needs an output, a database or a sink");
  }
  if (exports && client.connections().is_read_only()) {
    fail(ErrorCode::permission_denied, "{}: this run may change nothing", options.to.table);
  }
  const rows::ReadOptions stored = source_side(options);
  const table::Selection selection = source_selection(options, stored);
  const Location root = client.connections().resolve(options.path, Intent::read);
  std::optional<GivenFiles> given;
  GivenFiles* state = nullptr;
  if (!options.state.empty()) {
    state = open_state && !exports ? &open_state(options.state, root.store)
                                   : &given.emplace(options.state, root.store);
  }
  if (given && exports) settle_export(options, *given);
  std::vector<table::TableFile> all = table::select_files(root, selection);
  check_output_is_no_input(options, *root.store, all);
  ChosenFiles chosen = choose_files(*root.store, std::move(all), state, stored.codec.get());
  if (!options.limit) expect_reading(chosen.files);
  table::Rejects rejects(options, root, chosen.files);
  ExtractResult result{
      .path = root.url(), .files = chosen.files.size(), .held_back = chosen.held_back};

  const auto open = [&](ChosenFiles some) -> std::unique_ptr<rows::RowSource> {
    if (options.recursive && options.partition_columns) {
      return open_partitioned(*root.store, std::move(some.files), std::move(some.directories),
                              stored);
    }
    return rows::open_stored(*root.store, std::move(some.files), stored);
  };
  if (exports) {
    // A run that finds nothing new must not empty the table.
    if (given && chosen.files.empty()) {
      given->save();
      return result;
    }
    ExportHooks hooks{.after_rows = [&] { result.rejected = rejects.finish(); },
                      .given = given ? &*given : nullptr};
    // The database's row numbers leave out rejected rows.
    if (options.rejects.empty()) hooks.reopen = [&] { return open(chosen); };
    export_rows(options.to, *open(chosen), conversion(options, rejects), hooks, result);
    return result;
  }
  const std::unique_ptr<rows::RowSource> reader = open(std::move(chosen));
  write_text(client, options, *reader, sink, rejects, result);
  if (given) given->save();
  return result;
}

}  // namespace howdah
