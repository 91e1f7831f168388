#include "ops/load/append_check.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/path.h"
#include "ops/table/layouts.h"
#include "ops/table/partition_name.h"
#include "ops/table/snapshot.h"
#include "rows/stored/stored.h"
#include "rows/types/schema.h"

namespace howdah {
namespace {

/// The first few files of a table, and the partition keys that lead to them.
struct Sample {
  std::vector<rows::StoredFile> files;
  std::vector<std::string> keys;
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
        sample.files.push_back({.path = snapshot.path_of(entry), .entry = entry.entry()});
        if (sample.files.size() == 2) break;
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
  // The command compresses, so there is none to read such files with.
  if (!options.codec_command.empty()) return;
  rows::ReadOptions stored = table::stored_side(options);
  stored.columns.clear();
  const Result<rows::Columns> there = attempt([&] {
    const auto reader = rows::open_stored(*directory.store, sample.files, stored);
    return reader->is_blank() ? rows::Columns{} : reader->columns();
  });
  throw_if_cancelled();
  if (!there || there->count == 0) return;
  if (there->count != columns.count) {
    fail(ErrorCode::bad_input, "{}: its rows have {} columns, but the new ones have {}",
         directory.url(), there->count, columns.count);
  }
  if (!there->names.empty() && there->names != columns.names) {
    fail(ErrorCode::bad_input, "{}: its header is '{}', but the new one is '{}'", directory.url(),
         fmt::join(there->names, ","), fmt::join(columns.names, ","));
  }
  rows::check_same_types(*there, columns, directory.url(), "the new rows");
}

}  // namespace howdah
