#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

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
  /// Other processes read the ranges: see `Reader::ranges`.
  bool deals_out = false;
};

/// Rows that are read apart from the session that planned them.
struct Ranges {
  /// What errors call them.
  std::string subject;
  std::string snapshot;
  std::vector<Statement> statements;
};

/// The rows of a table or query, with their names and types.
class Reader final : public RowSource {
 public:
  /// Connects and plans. It must be made on the thread whose cancellation is to stop it.
  explicit Reader(const ReadRequest& request);
  /// Reads some of another reader's `ranges`, which have its `columns`.
  Reader(const Address& address, const Ranges& ranges, Columns columns);

  [[nodiscard]] const Columns& columns() const override { return columns_; }
  std::unique_ptr<Lot> next(std::unique_ptr<Lot> used) override;

  /// Null unless one was asked for.
  [[nodiscard]] const Increment* increment() const { return increment_.get(); }
  /// With `deals_out`, what others must read before the first `next`, which then gives only the few
  /// rows that an increment has to look at itself.
  [[nodiscard]] const Ranges& ranges() const { return ranges_; }

 private:
  std::string subject_;
  Columns columns_;
  std::unique_ptr<Increment> increment_;
  Ranges ranges_;
  std::unique_ptr<Cursor> cursor_;
  std::uint64_t rows_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace howdah::rows::database
