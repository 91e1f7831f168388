#include "ops/load/append_check.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/path.h"
#include "ops/table/column_label.h"
#include "ops/table/commit_format.h"
#include "ops/table/layouts.h"
#include "ops/table/partition_name.h"
#include "ops/table/snapshot.h"
#include "ops/table/stored_format.h"
#include "rows/stored/stored.h"
#include "rows/types/schema.h"

namespace howdah {
namespace {

/// The first few files of a table, and the partition keys that lead to them.
struct Sample {
  std::vector<rows::StoredFile> files;
  std::vector<std::string> keys;
  /// Each column label among the files beside them, and a file that has it.
  std::map<std::string, std::string> labels;
};

Sample take_sample(const Location& directory) {
  Sample sample;
  for (std::string path = directory.path; !path.empty();) {
    const table::Snapshot snapshot =
        table::take_snapshot(*directory.store, std::exchange(path, ""));
    const table::Listed* partition = nullptr;
    for (const table::Listed& entry : snapshot.entries) {
      if (table::is_hidden(entry.name)) continue;
      if (entry.type != EntryType::directory) {
        sample.labels.try_emplace(std::string(table::column_label_in(entry.name)), entry.name);
        if (sample.files.size() == 2) continue;
        sample.files.push_back({.path = snapshot.path_of(entry), .entry = entry.entry()});
      } else if (partition == nullptr && table::is_partition_name(entry.name)) {
        partition = &entry;
      }
    }
    if (!sample.files.empty() || partition == nullptr) break;
    sample.keys.push_back(table::parse_partitions(partition->name).front().key);
    path = snapshot.path_of(*partition);
  }
  return sample;
}

std::string describe_keys(const std::vector<std::string>& keys) {
  return keys.empty() ? "not partitioned" : fmt::format("partitioned by {}", fmt::join(keys, ","));
}

/// Those of the sample as `stored` reads it; none if it has no rows.
Result<rows::Columns> columns_of(const Location& directory, const Sample& sample,
                                 const rows::ReadOptions& stored) {
  Result<rows::Columns> columns = attempt([&] {
    const auto reader = rows::open_stored(*directory.store, sample.files, stored);
    return reader->is_blank() ? rows::Columns{} : reader->columns();
  });
  throw_if_cancelled();
  return columns;
}

/// Such as ".csv" of a name that ends in ".csv.gz".
std::string_view first_extension(std::string_view name) {
  name.remove_prefix(std::min(name.find('.'), name.size()));
  return name.substr(0, name.find('.', 1));
}

/// Only Parquet has types. Other formats and dialects are told by the names of our own parts.
void check_format(const Location& directory, const Sample& sample, const rows::Columns& there,
                  const LoadOptions& options, const rows::Columns& columns) {
  const std::string_view name = base_name(sample.files.front().path);
  bool is_same = there.types.empty() == columns.types.empty();
  if (is_same && columns.types.empty() && table::is_part_name(name)) {
    const std::string extension = table::make_stored_format(options, columns)->extension();
    is_same = first_extension(name) == first_extension(extension);
  }
  if (is_same) return;
  fail(ErrorCode::bad_input,
       "{}: {} has another format than the new files would; give its --file-format and --dialect",
       directory.url(), name);
}

void check_order(const Location& directory, const Sample& sample, const LoadOptions& options,
                 const rows::Columns& columns) {
  const std::string label = table::column_label(options, columns);
  if (sample.labels.contains(label)) return;
  for (const auto& [other, file] : sample.labels) {
    if (!table::have_same_names(label, other)) continue;
    fail(ErrorCode::bad_input,
         "{}: the new rows have the columns of {} in another order, '{}'; put them in the order of "
         "the earlier loads{}",
         directory.url(), file, fmt::join(columns.names, ","),
         options.format == RowFormat::jsonl ? " with --columns" : "");
  }
}

}  // namespace

void check_fits(const Location& directory, const LoadOptions& options,
                const rows::Columns& columns) {
  // Files that cannot be read here are no evidence against the new rows.
  const Sample sample = attempt([&] { return take_sample(directory); }).value_or(Sample());
  throw_if_cancelled();
  if (sample.files.empty() || columns.count == 0) return;
  if (sample.keys != options.partition_by) {
    fail(ErrorCode::bad_input, "{}: is {}, but the new rows are {}; change --partition-by",
         directory.url(), describe_keys(sample.keys), describe_keys(options.partition_by));
  }
  check_order(directory, sample, options, columns);
  // The command compresses, so there is none to read such files with.
  if (!options.codec_command.empty()) return;
  rows::ReadOptions stored = table::stored_side(options);
  stored.columns.clear();
  const Result<rows::Columns> there = columns_of(directory, sample, stored);
  if (!there && stored.delimiter_check != rows::DelimiterCheck::none) {
    stored.delimiter_check = rows::DelimiterCheck::none;
    // Then it was that check which failed: the files have another delimiter.
    if (columns_of(directory, sample, stored)) throw Error(there.error());
  }
  if (!there || there->count == 0) return;
  check_format(directory, sample, *there, options, columns);
  if (there->count != columns.count) {
    fail(ErrorCode::bad_input, "{}: its rows have {} columns, but the new ones have {}",
         directory.url(), there->count, columns.count);
  }
  if (!there->names.empty() && there->names != columns.names) {
    fail(ErrorCode::bad_input, "{}: its header is '{}', but the new one is '{}'", directory.url(),
         fmt::join(there->names, ","), fmt::join(columns.names, ","));
  }
  rows::check_same_types(*there, columns, directory.url(), "the new rows");
  if (there->names.empty() && !columns.names.empty()) {
    stored.header = true;
    const Result<rows::Columns> headed = columns_of(directory, sample, stored);
    if (headed && headed->names == columns.names) {
      fail(ErrorCode::bad_input, "{}: its files start with the header '{}'; give --stored-header",
           directory.url(), fmt::join(columns.names, ","));
    }
  }
}

}  // namespace howdah
