#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "howdah/extract.h"
#include "howdah/load.h"
#include "ops/load/table_writer.h"
#include "ops/table/select_files.h"
#include "rows/stored/stored.h"

namespace howdah::spread {

/// How an extract or a load reads and writes rows. The driver and each task make the same one.
class Conversion {
 public:
  explicit Conversion(ExtractOptions options);
  explicit Conversion(LoadOptions options);

  [[nodiscard]] const rows::ReadOptions& reading() const { return reading_; }
  /// A load's options; the defaults for an extract.
  [[nodiscard]] const LoadOptions& load() const { return load_; }

  /// For a task: what the table's first file has told the driver is not asked of its own first.
  void follow(const rows::Columns& columns);

  /// The rows of `files`, or only of `pieces` of them.
  [[nodiscard]] std::unique_ptr<rows::StoredSource> open(
      Store& store, const std::vector<table::TableFile>& files,
      const std::vector<rows::Piece>* pieces = nullptr) const;
  [[nodiscard]] TableWriter writer(const rows::Columns& columns) const;

 private:
  std::optional<ExtractOptions> extract_;
  LoadOptions load_;
  rows::ReadOptions reading_;
};

}  // namespace howdah::spread
