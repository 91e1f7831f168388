#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "howdah/load.h"
#include "ops/load/grouping.h"
#include "ops/load/part_writer.h"
#include "rows/convert.h"
#include "store/store.h"

namespace howdah {

struct Written {
  std::uint64_t rows = 0;
  /// As stored.
  std::uint64_t bytes = 0;
};

/// Turns rows with given columns into a table's files.
class TableWriter {
 public:
  /// In the format and the partition directories that the options name.
  TableWriter(const LoadOptions& options, const rows::Columns& columns);
  TableWriter(std::unique_ptr<rows::FileFormat> format, const rows::Columns& columns);

  /// Those that are in the files.
  [[nodiscard]] const rows::Columns& stored_columns() const {
    return partitioning_.stored_columns();
  }

  /// Writes no file if there are no rows. `plan.input_size` is 0 if that is not known.
  Written write(rows::RowSource& source, Store& store, table::PartSpace& space,
                const PartPlan& plan, const rows::ConvertOptions& how) const;
  /// Adds files without rows, where the table can have such, and returns their size.
  std::uint64_t add_empty(table::PartSpace& space, std::size_t count) const;

 private:
  Partitioning partitioning_;
  std::unique_ptr<rows::FileFormat> format_;
  bool is_partitioned_ = false;
  bool has_empty_files_ = true;
};

}  // namespace howdah
