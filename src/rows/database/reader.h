#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "rows/database/increment.h"
#include "rows/row_source.h"

namespace howdah::rows::database {

struct ReadRequest {
  Address address;
  /// What marks call the database, if not by its address.
  std::string saved_name;
  /// One of these two.
  std::string table;
  std::string query;
  /// If not empty, up to `readers` sessions each read a range of this column.
  std::string split_by;
  std::size_t readers = 1;
  std::optional<IncrementOptions> increment;
  /// Names in place of the database's.
  std::vector<std::string> names;
};

/// The rows of a table or query, with their names and types.
class Reader final : public RowSource {
 public:
  /// Connects and plans. It must be made on the thread whose cancellation is to stop it.
  explicit Reader(const ReadRequest& request);

  [[nodiscard]] const Columns& columns() const override { return columns_; }
  std::unique_ptr<Lot> next(std::unique_ptr<Lot> used) override;

  /// Null unless one was asked for.
  [[nodiscard]] const Increment* increment() const { return increment_.get(); }

 private:
  std::string subject_;
  Columns columns_;
  std::unique_ptr<Increment> increment_;
  std::unique_ptr<Cursor> cursor_;
  std::uint64_t rows_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace howdah::rows::database
