#include "ops/extract/partition_columns.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "ops/table/partition_name.h"

namespace howdah {
namespace {

using rows::Batch;
using rows::Value;

std::vector<std::string> keys_of(std::string_view directories) {
  return table::parse_partitions(directories) | std::views::transform(&table::PartitionValue::key) |
         std::ranges::to<std::vector>();
}

/// Another lot's rows, each followed by the same values.
class WidenedLot final : public rows::Lot {
 public:
  std::uint64_t decode(std::uint64_t limit, const rows::BatchSink& sink) override {
    return lot->decode(limit, [&](const Batch& batch) { sink(widened(batch)); });
  }
  void sift(const rows::BatchSink& sink, const rows::BadRowSink& reject) override {
    lot->sift([&](const Batch& batch) { sink(widened(batch)); }, reject);
  }
  [[nodiscard]] Error locate(const rows::BadRow& bad) const override { return lot->locate(bad); }
  [[nodiscard]] std::optional<rows::RowPlace> place_of(std::size_t offset) override {
    return lot->place_of(offset);
  }
  [[nodiscard]] Extent extent() const override {
    Extent extent = lot->extent();
    extent.bytes += extent.rows * texts_.size();
    return extent;
  }

  void set_values(const std::vector<std::optional<std::string>>& values) {
    texts_.truncate(0);
    for (const auto& value : values) texts_.append(value.value_or(""));
    added_.clear();
    const char* next = texts_.data();
    for (const auto& value : values) {
      added_.push_back(value ? Value{.data = next, .size = value->size()} : Value{});
      next += added_.back().size;
    }
  }

  std::unique_ptr<Lot> lot;

 private:
  Batch widened(const Batch& batch) {
    const std::size_t count = batch.offsets.size();
    values_.clear();
    for (std::size_t row = 0; row < count; ++row) {
      const std::size_t width = batch.values.size() / count;
      const auto own = batch.values.subspan(row * width, width);
      values_.insert(values_.end(), own.begin(), own.end());
      values_.insert(values_.end(), added_.begin(), added_.end());
    }
    return {.values = values_,
            .offsets = batch.offsets,
            .bytes = batch.bytes + (count * texts_.size())};
  }

  rows::Buffer texts_;
  std::vector<Value> added_;
  std::vector<Value> values_;
};

class PartitionedSource final : public rows::StoredSource {
 public:
  PartitionedSource(std::unique_ptr<rows::StoredSource> stored,
                    std::vector<std::string> directories, const std::vector<std::string>& keys)
      : stored_(std::move(stored)),
        directories_(std::move(directories)),
        columns_(stored_->columns()) {
    for (std::size_t key = 0; key < keys.size() && columns_.count > 0; ++key) {
      if (std::ranges::contains(stored_->columns().names, to_lower(keys[key]), to_lower)) continue;
      added_keys_.push_back(key);
      ++columns_.count;
      if (!columns_.names.empty()) columns_.names.push_back(keys[key]);
      if (!columns_.types.empty()) columns_.types.emplace_back();
    }
  }

  [[nodiscard]] const rows::Columns& columns() const override { return columns_; }
  [[nodiscard]] bool is_blank() const override { return stored_->is_blank(); }
  [[nodiscard]] std::size_t file() const override { return stored_->file(); }
  [[nodiscard]] std::vector<rows::Edges> edges() const override { return stored_->edges(); }
  void read_as(const std::vector<rows::ColumnType>& types) override {
    stored_->read_as(types | std::views::take(stored_->columns().count) |
                     std::ranges::to<std::vector>());
  }

  std::unique_ptr<rows::Lot> next(std::unique_ptr<rows::Lot> used) override {
    if (!used) used = std::make_unique<WidenedLot>();
    auto& widened = dynamic_cast<WidenedLot&>(*used);
    widened.lot = stored_->next(std::move(widened.lot));
    if (!widened.lot) return nullptr;
    const auto partitions = table::parse_partitions(directories_[stored_->file()]);
    std::vector<std::optional<std::string>> values;
    values.reserve(added_keys_.size());
    for (const std::size_t key : added_keys_) values.push_back(partitions[key].value);
    widened.set_values(values);
    return used;
  }

 private:
  std::unique_ptr<rows::StoredSource> stored_;
  std::vector<std::string> directories_;
  rows::Columns columns_;
  std::vector<std::size_t> added_keys_;
};

void check_utf8(std::string_view directories, const std::string& url, std::string_view advice) {
  for (const table::PartitionValue& partition : table::parse_partitions(directories)) {
    if (!is_utf8(partition.value.value_or(""))) {
      fail(ErrorCode::bad_input, "{}: its partition's value is not UTF-8; {}", url, advice);
    }
  }
}

}  // namespace

std::unique_ptr<rows::StoredSource> open_partitioned(Store& store,
                                                     std::vector<rows::StoredFile> files,
                                                     std::vector<std::string> directories,
                                                     rows::ReadOptions options,
                                                     const std::vector<rows::Piece>* pieces) {
  const std::vector<std::string> keys = keys_of(files.empty() ? "" : directories.front());
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (i > 0 && directories[i] == directories[i - 1]) continue;
    if (const auto its = keys_of(directories[i]); its != keys) {
      fail(ErrorCode::bad_input,
           "{}: its partition keys are '{}', but those of {} are '{}'; leave it out with --glob, "
           "or give --no-partition-columns",
           store.url(files[i].path), fmt::join(its, ","), store.url(files[0].path),
           fmt::join(keys, ","));
    }
    if (!options.utf8_advice.empty())
      check_utf8(directories[i], store.url(files[i].path), options.utf8_advice);
  }
  std::vector<std::string>& names = options.columns;
  if (names.size() > keys.size() && std::ranges::equal(std::span(names).last(keys.size()), keys)) {
    names.resize(names.size() - keys.size());
  }
  auto stored = pieces != nullptr
                    ? rows::open_stored(store, std::move(files), *pieces, std::move(options))
                    : rows::open_stored(store, std::move(files), std::move(options));
  if (keys.empty()) return stored;
  return std::make_unique<PartitionedSource>(std::move(stored), std::move(directories), keys);
}

}  // namespace howdah
