#include "howdah/load.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "connection/connections.h"
#include "ops/load/inputs.h"
#include "ops/load/part_writer.h"
#include "ops/table/layouts.h"
#include "ops/table/snapshot.h"
#include "rows/convert.h"
#include "rows/prefetcher.h"
#include "rows/text_format.h"

namespace howdah {
namespace {

constexpr unsigned max_parts = 10'000;

table::LoadMode check_options(const LoadOptions& options) {
  if (options.append && options.overwrite) {
    fail(ErrorCode::usage, "--append and --overwrite exclude each other");
  }
  if (options.file_format != "text") {
    fail(ErrorCode::usage, "--file-format {} is not supported; only text is", options.file_format);
  }
  if (options.header && options.format == RowFormat::jsonl) {
    fail(ErrorCode::usage, "--header does not apply to jsonl, whose objects carry the names");
  }
  if (options.parts > max_parts) fail(ErrorCode::usage, "--parts is at most {}", max_parts);
  if (options.append) return table::LoadMode::append;
  return options.overwrite ? table::LoadMode::overwrite : table::LoadMode::create;
}

/// Parts begin between chunks, so chunks must be well below the size of a part.
std::size_t chunk_size_for(const PartPlan& plan) {
  if (plan.parts < 2) return rows::default_chunk_size;
  return std::clamp<std::uint64_t>(plan.input_size / plan.parts / 16, 1, rows::default_chunk_size);
}

/// Refuses to append rows that could not be read together with those that are there.
void check_fits(const Location& directory, rows::ReadOptions stored, const rows::Columns& columns) {
  stored.columns.clear();
  const Result<rows::Columns> there = attempt([&] {
    const table::Snapshot snapshot = table::take_snapshot(*directory.store, directory.path);
    std::vector<std::string> first_files;
    for (const table::Listed& entry : snapshot.entries) {
      if (entry.type == EntryType::directory || table::is_hidden(entry.name)) continue;
      first_files.push_back(snapshot.path_of(entry));
      if (first_files.size() == 2) break;
    }
    rows::Prefetcher files(*directory.store, std::move(first_files));
    const rows::TableReader reader([&] { return files.next(); }, stored);
    return reader.is_blank() ? rows::Columns{} : reader.columns();
  });
  throw_if_cancelled();
  // Files that cannot be read here are no evidence against the new rows.
  if (!there || there->count == 0 || columns.count == 0) return;
  if (there->count != columns.count) {
    fail(ErrorCode::bad_input, "{}: its rows have {} columns, but the new ones have {}",
         directory.url(), there->count, columns.count);
  }
  if (stored.header && there->names != columns.names) {
    fail(ErrorCode::bad_input, "{}: its header is '{}', but the new one is '{}'", directory.url(),
         fmt::join(there->names, ","), fmt::join(columns.names, ","));
  }
}

/// Copies rows to a scratch file, so that their size is known, and reads them from there.
class Scratch {
 public:
  Scratch(Store& store, const std::string& path, rows::RowSource& source,
          const rows::ConvertOptions& how, PartPlan& plan) {
    const std::unique_ptr<Writer> file = store.create(path, {.temporary = true});
    const auto format = rows::make_text_format({}, source.columns());
    const auto writer = format->start_file([&](std::string_view bytes) {
      file->write(bytes);
      plan.input_size += bytes.size();
    });
    rows::convert(source, *format, how,
                  [&](rows::Pack& pack, std::uint64_t /*position*/) { writer->write(pack); });
    file->commit();
    file_.emplace(store, std::vector{path});
    rows_.emplace([this] { return file_->next(); },
                  rows::ReadOptions{.chunk_size = chunk_size_for(plan)});
  }

  rows::RowSource& rows() { return *rows_; }

 private:
  std::optional<rows::Prefetcher> file_;
  std::optional<rows::TableReader> rows_;
};

}  // namespace

LoadResult load(const Client& client, const LoadOptions& options, const TextSource& source) {
  const table::LoadMode mode = check_options(options);
  const rows::ReadOptions stored = table::stored_side(options);
  rows::ReadOptions user = table::user_side(options);
  const rows::Codec* codec = rows::find_codec(options.compress);
  PartPlan plan{.parts = options.parts};
  const Location directory = client.connections().resolve(options.path, Intent::change);
  LoadInputs inputs(options.inputs, source);
  table::StagedLoad staged(directory, mode);

  const bool is_all_read = user.encoding.empty() && !options.limit;
  const std::optional<std::uint64_t> size =
      plan.parts > 1 && is_all_read ? inputs.text_size() : std::nullopt;
  plan.input_size = size.value_or(0);
  if (size) user.chunk_size = chunk_size_for(plan);
  user.utf8_advice = "name its encoding with --encoding, such as windows-1252";
  user.skip_lines = options.skip_lines;
  rows::TableReader reader([&] { return inputs.next(); }, user);
  const rows::Buffer header = table::header_line(stored, reader.columns(), "--header");
  if (!is_utf8(header.view())) {
    fail(ErrorCode::bad_input, "the header is not UTF-8; name its encoding with --encoding");
  }
  if (options.append) check_fits(directory, stored, reader.columns());
  const auto format = rows::make_text_format(
      {.layout = stored.layout, .header = std::string(header.view()), .codec = codec},
      reader.columns());

  rows::ConvertOptions how{.limit = options.limit.value_or(rows::all_rows),
                           .progress = options.progress};
  std::optional<Scratch> scratch;
  if (plan.parts > 1 && !size) {
    scratch.emplace(*directory.store, staged.scratch_path(), reader, std::exchange(how, {}), plan);
  }
  PartWriter parts(staged, *format, plan);
  LoadResult result{.path = directory.url()};
  result.rows =
      rows::convert(scratch ? scratch->rows() : reader, *format, how,
                    [&](rows::Pack& pack, std::uint64_t position) { parts.write(pack, position); });
  const bool adds_nothing = options.append && result.rows == 0;
  result.bytes = parts.finish(adds_nothing ? 0 : std::max(options.parts, 1U));
  result.files = staged.parts();

  const bool has_rows = result.rows > 0 && !reader.is_blank();
  table::Committed committed = staged.commit(has_rows || options.allow_empty);
  result.trash = std::move(committed.trash);
  result.warning = std::move(committed.warning);
  return result;
}

}  // namespace howdah
