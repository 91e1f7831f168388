#include "ops/load/grouping.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "ops/table/partition_name.h"
#include "rows/held_rows.h"

namespace howdah {
namespace {

/// What HDFS and local disks allow for one name.
constexpr std::size_t max_name_bytes = 255;

/// By its exact name, or else in any letter case, as Hive has it.
std::size_t find_column(const rows::Columns& columns, const std::string& name) {
  if (columns.names.empty()) {
    fail(ErrorCode::usage, "--partition-by needs column names; give --header or --columns");
  }
  const auto& names = columns.names;
  if (std::ranges::count(names, name) == 1) return std::ranges::find(names, name) - names.begin();
  if (std::ranges::count(names, to_lower(name), to_lower) == 1) {
    return std::ranges::find(names, to_lower(name), to_lower) - names.begin();
  }
  fail(ErrorCode::usage, "--partition-by {}: there must be one such column among {}", name,
       fmt::join(names, ", "));
}

}  // namespace

Partitioning::Partitioning(const rows::Columns& columns, const std::vector<std::string>& keys)
    : width_(columns.count) {
  if (width_ == 0) return;  // There are no rows.
  for (const std::string& name : keys) {
    const std::size_t column = find_column(columns, name);
    if (name.empty() || std::ranges::contains(keys_, column, &Key::column)) {
      fail(ErrorCode::usage, "--partition-by '{}': give each column once, by its name", name);
    }
    keys_.push_back(
        {.column = column, .name = name, .directory_start = table::partition_name_start(name)});
  }
  for (std::size_t column = 0; column < width_; ++column) {
    if (std::ranges::contains(keys_, column, &Key::column)) continue;
    kept_.push_back(column);
    if (!columns.names.empty()) stored_.names.push_back(columns.names[column]);
    if (!columns.types.empty()) stored_.types.push_back(columns.types[column]);
  }
  stored_.count = kept_.size();
  if (kept_.empty()) fail(ErrorCode::usage, "--partition-by leaves no column for the files");
}

void GroupPack::add(const rows::Batch& batch) {
  const std::size_t width = partitioning_.width_;
  kept_.clear();
  for (std::size_t row = 0; row < batch.offsets.size(); ++row) {
    const rows::Value* values = &batch.values[row * width];
    for (const std::size_t column : partitioning_.kept_) kept_.push_back(values[column]);
    rows::hold_row(std::span(kept_).last(partitioning_.kept_.size()),
                   group_of(values, batch.offsets[row]).rows);
  }
  trial_->clear();
  trial_->add({.values = kept_, .offsets = batch.offsets, .bytes = batch.bytes});
}

GroupPack::Group& GroupPack::group_of(const rows::Value* row, std::size_t offset) {
  keys_.clear();
  for (const Partitioning::Key& key : partitioning_.keys_) keys_.push_back(row[key.column]);
  key_.truncate(0);
  rows::hold_row(keys_, key_);
  if (last_group_ != nullptr && key_.view() == last_key_) return *last_group_;
  last_key_ = key_.view();
  last_group_ = nullptr;
  if (const auto known = groups_.find(last_key_); known != groups_.end())
    return *(last_group_ = &known->second);

  std::string directory;
  for (const Partitioning::Key& key : partitioning_.keys_) {
    const rows::Value value = row[key.column];
    if (!value.is_null() && value.size == 0) {
      throw rows::BadRow(
          offset,
          fmt::format("{} is an empty string, which no partition can be named after; make it null",
                      key.name));
    }
    std::string name = key.directory_start;
    table::append_partition_value(name,
                                  value.is_null() ? std::nullopt : std::optional(value.text()));
    if (name.size() > max_name_bytes) {
      throw rows::BadRow(offset,
                         fmt::format("{} is too long for a partition's name, which holds {} bytes",
                                     key.name, max_name_bytes));
    }
    directory = join_path(directory, name);
  }
  last_group_ = &groups_[last_key_];
  last_group_->directory = std::move(directory);
  return *last_group_;
}

std::size_t GroupPack::size() const {
  std::size_t size = 0;
  for (const auto& [key, group] : groups_) size += group.rows.size();
  return size;
}

void GroupPack::clear() {
  groups_.clear();
  last_group_ = nullptr;
}

}  // namespace howdah
