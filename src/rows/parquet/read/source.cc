// Columns are decompressed, decoded and turned into text in parallel, each one slice ahead of its
// use. A lot is the rows that the current slices have in common, and its work is to lay them side
// by side. So memory follows the number of columns, and not the size of a row group.

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "base/worker_pool.h"
#include "rows/parquet/parquet.h"
#include "rows/parquet/read/leaf_reader.h"
#include "rows/parquet/read/nested_reader.h"
#include "rows/parquet/words.h"

namespace howdah::rows::parquet {
namespace {

constexpr std::size_t lot_weight = std::size_t{768} << 10;
constexpr std::size_t batch_values = 2048;
/// For one slice of every column.
constexpr std::size_t slices_weight = std::size_t{8} << 20;
constexpr std::size_t max_slice_weight = std::size_t{512} << 10;
/// A range below this is not worth threads of its own.
constexpr std::uint64_t small_range = std::uint64_t{64} << 10;
constexpr std::size_t max_threads = 16;

/// What a source's lots share.
struct Table {
  std::string name;
  Columns columns;
  std::string utf8_advice;
};

/// The rows of a slice from `first` on.
struct Stretch {
  std::shared_ptr<const Slice> slice;
  std::size_t first = 0;

  [[nodiscard]] std::size_t rows() const { return slice ? slice->cells.size() - first : 0; }
};

class ParquetLot final : public Lot {
 public:
  explicit ParquetLot(const Table& table) : table_(table) {}

  /// `first_row` counts from the start of the file.
  void assign(const std::vector<Stretch>& columns, std::uint64_t first_row, Extent extent) {
    columns_ = columns;
    first_row_ = first_row;
    extent_ = extent;
  }
  void release() { columns_.clear(); }

  std::uint64_t decode(std::uint64_t limit, const BatchSink& sink) override {
    const std::size_t rows = std::min<std::uint64_t>(limit, extent_.rows);
    const std::size_t step = (batch_values / columns_.size()) + 1;
    for (std::size_t row = 0; row < rows; row += step) {
      const Batch batch = gather(row, std::min(step, rows - row));
      if (!table_.utf8_advice.empty()) check_utf8(batch);
      sink(batch);
    }
    return rows;
  }

  [[nodiscard]] Error locate(const BadRow& bad) const override {
    return bad.about(fmt::format("{}, row {}", table_.name, first_row_ + bad.offset() + 1));
  }
  [[nodiscard]] Extent extent() const override { return extent_; }

 private:
  Batch gather(std::size_t first, std::size_t rows) {
    const std::size_t width = columns_.size();
    values_.resize(rows * width);
    offsets_.resize(rows);
    std::ranges::iota(offsets_, static_cast<std::uint32_t>(first));
    std::size_t bytes = 0;
    for (std::size_t column = 0; column < width; ++column) {
      const Slice& slice = *columns_[column].slice;
      const char* const text = slice.text->data();
      const Cell* const cells = slice.cells.data() + columns_[column].first + first;
      Value* const values = values_.data() + column;
      for (std::size_t row = 0; row < rows; ++row) {
        const Cell cell = cells[row];
        values[row * width] = cell.in(text);
        bytes += cell.size;
      }
    }
    return {.values = values_, .offsets = offsets_, .bytes = bytes};
  }

  void check_utf8(const Batch& batch) const {
    const auto bad = std::ranges::find_if_not(batch.values, holds_utf8);
    if (bad == batch.values.end()) return;
    const auto index = static_cast<std::size_t>(bad - batch.values.begin());
    throw BadRow(batch.offsets[index / columns_.size()],
                 fmt::format("column '{}' is not UTF-8; {}",
                             table_.columns.names[index % columns_.size()], table_.utf8_advice));
  }

  const Table& table_;
  std::vector<Stretch> columns_;
  std::uint64_t first_row_ = 0;
  Extent extent_;
  std::vector<Value> values_;
  std::vector<std::uint32_t> offsets_;
};

class ParquetSource final : public RowSource {
 public:
  ParquetSource(const FileRange& range, std::string_view utf8_advice)
      : table_{.name = range.name, .utf8_advice = std::string(utf8_advice)},
        range_(range),
        file_(range) {
    const std::vector<Field>& fields = file_.footer().fields;
    if (fields.size() > max_columns) fail(ErrorCode::limit, "it has over {} columns", max_columns);
    table_.columns.count = fields.size();
    std::size_t next_leaf = 0;
    for (const Field& field : fields) {
      const Result<void> added = attempt([&] { add_column(field, next_leaf); });
      if (!added) throw added.error().about(fmt::format("column '{}'", field.name));
    }
    current_.resize(fields.size());
    ahead_.resize(fields.size());
    const std::vector<RowGroup>& groups = file_.footer().groups;
    for (const std::size_t group : file_.groups()) rows_ += groups[group].rows;
    for (std::size_t i = 0; rows_ > 0 && i < file_.groups().front(); ++i) {
      rows_before_ += groups[i].rows;
    }
  }

  [[nodiscard]] const Columns& columns() const override { return table_.columns; }

  std::unique_ptr<Lot> next(std::unique_ptr<Lot> used) override {
    if (rows_ == 0) return nullptr;
    if (!used) used = std::make_unique<ParquetLot>(table_);
    auto& lot = dynamic_cast<ParquetLot&>(*used);
    lot.release();
    refill();
    const Lot::Extent extent = next_extent();
    if (extent.rows == 0) {
      finish();
      return nullptr;
    }
    lot.assign(current_, rows_before_ + given_, extent);
    for (Stretch& column : current_) column.first += extent.rows;
    given_ += extent.rows;
    return used;
  }

 private:
  void add_column(const Field& field, std::size_t& next_leaf) {
    table_.columns.names.push_back(field.name);
    ColumnType& type = table_.columns.types.emplace_back();
    if (field.physical == Physical::group || field.repetition == Repetition::repeated) {
      readers_.push_back(read_nested(file_, field, next_leaf));
      return;
    }
    const auto defined = static_cast<std::int16_t>(field.repetition == Repetition::optional);
    auto leaf = std::make_unique<LeafReader>(
        file_, field, LeafReader::Place{.column = next_leaf++, .defined = defined});
    type = leaf->type();
    readers_.push_back(std::move(leaf));
  }

  std::shared_ptr<const Slice> read(std::size_t column) {
    const std::size_t weight = std::min(slices_weight / readers_.size(), max_slice_weight);
    Result<Slice> slice = attempt([&] { return readers_[column]->read(weight); });
    if (slice) return std::make_shared<const Slice>(*std::move(slice));
    throw slice.error().about(
        fmt::format("{}, column '{}'", table_.name, table_.columns.names[column]));
  }

  void read_ahead(std::size_t column) {
    ahead_[column] = pool_->submit([this, column] { return read(column); });
  }

  /// Gives each column that has no rows left its next slice.
  void refill() {
    if (!pool_ && range_.length >= small_range) {
      // More than the cores, since some wait for their bytes.
      pool_.emplace(std::min(available_cores() + 1, max_threads));
      for (std::size_t column = 0; column < readers_.size(); ++column) read_ahead(column);
    }
    for (std::size_t column = 0; column < readers_.size(); ++column) {
      if (current_[column].rows() > 0) continue;
      current_[column] = {};
      auto ahead = std::exchange(ahead_[column], std::nullopt);
      const Stretch& fresh = current_[column] = {.slice = ahead ? ahead->get() : read(column)};
      // A huge value may be followed by another, which must wait.
      if (pool_ && fresh.rows() > 0 && fresh.slice->weight() <= slices_weight) read_ahead(column);
    }
  }

  [[nodiscard]] Lot::Extent next_extent() const {
    std::size_t rows = std::numeric_limits<std::size_t>::max();
    std::size_t row_weight = 0;
    for (const Stretch& column : current_) {
      if (column.rows() == 0) return {};
      rows = std::min(rows, column.rows());
      row_weight += column.slice->weight() / column.slice->cells.size();
    }
    rows = std::min(rows, (lot_weight / row_weight) + 1);
    const double done = static_cast<double>(given_) / static_cast<double>(rows_);
    return {.position = range_.offset +
                        static_cast<std::uint64_t>(done * static_cast<double>(range_.length)),
            .bytes = rows * row_weight,
            .rows = rows};
  }

  /// A column that ends has had the right number of rows, so any other that goes on is wrong.
  void finish() {
    if (std::ranges::any_of(current_, [](const Stretch& column) { return column.rows() > 0; })) {
      fail(ErrorCode::corrupt, "{}: it is damaged: its columns differ in length", table_.name);
    }
    rows_ = 0;
    pool_.reset();
    readers_.clear();
  }

  Table table_;
  FileRange range_;
  OpenFile file_;
  /// The rows of the range, those of the file before it, and those that have been given.
  std::uint64_t rows_ = 0;
  std::uint64_t rows_before_ = 0;
  std::uint64_t given_ = 0;
  std::vector<std::unique_ptr<SliceReader>> readers_;
  std::vector<Stretch> current_;
  std::vector<std::optional<Future<std::shared_ptr<const Slice>>>> ahead_;
  std::optional<WorkerPool> pool_;
};

}  // namespace

std::unique_ptr<RowSource> open_source(const FileRange& range, std::string_view utf8_advice) {
  try {
    return std::make_unique<ParquetSource>(range, utf8_advice);
  } catch (const Error& error) {
    throw error.message().starts_with(range.name) ? error : error.about(range.name);
  }
}

}  // namespace howdah::rows::parquet
