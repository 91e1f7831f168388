#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rows/database/session.h"
#include "rows/row_target.h"
#include "rows/text/formatter.h"

namespace howdah::rows::database {

struct ExportRequest {
  Address address;
  std::string table;
  /// Delete the rows that are there.
  bool replace = false;
  bool upsert = false;
  /// For an upsert; by default the primary key.
  std::vector<std::string> key;
};

/// Rows on their way into a table, in one transaction. Dropping it before `commit` rolls back.
class Export final : public Packer, public PackWriter {
 public:
  /// Connects, and matches `columns` to the table's: by name if they have names, else by position.
  Export(const ExportRequest& request, const Columns& columns);

  /// The table's type for each of those columns.
  [[nodiscard]] const std::vector<ColumnType>& types() const { return types_; }
  /// The database and the table, for messages.
  [[nodiscard]] const std::string& subject() const { return subject_; }

  [[nodiscard]] std::unique_ptr<Pack> make_pack() const override;
  [[nodiscard]] std::size_t row_overhead() const override { return formatter_->row_overhead(); }
  void write(Pack& pack) override;
  void finish() override;
  /// After one of those two has failed: the row to blame, counted from 1, if that is known.
  [[nodiscard]] std::optional<std::uint64_t> refused_row() const { return session_->refused_row(); }

  /// After `finish`: what `WriteSession::outcome_of` takes.
  std::string transaction_id() { return session_->transaction_id(); }
  /// If it throws, the table is unchanged, unless the code is `outcome_unknown`.
  void commit();

 private:
  class Rows;

  void empty_table();
  void match_columns(const Table& table, const Columns& columns);
  void choose_key(const Table& table, const std::vector<std::string>& given);

  std::string subject_;
  std::unique_ptr<WriteSession> session_;
  std::vector<ColumnType> types_;
  InsertPlan plan_;
  /// Where the columns of the plan, and those of its key, are in a row.
  std::vector<std::size_t> sent_;
  std::vector<std::size_t> key_;
  std::optional<Formatter> formatter_;
};

}  // namespace howdah::rows::database
