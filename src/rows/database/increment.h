#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rows/database/mark.h"
#include "rows/database/scan.h"

namespace howdah::rows::database {

struct IncrementOptions {
  std::string column;
  /// What the last load left.
  std::optional<std::string> mark;
  /// If there is no mark: rows up to this value, and those with a null, count as loaded.
  std::optional<std::string> last_value;
  /// How long to wait for open transactions; 0 does not look for them.
  Duration patience{};
};

/// Chooses the rows that the loads up to a mark have not had. They are those strictly between the
/// mark and the greatest value, and three groups of ties: with the mark's value, with the greatest,
/// and with null. A group can grow later, so its rows are remembered.
class Increment {
 public:
  struct Source {
    std::string database;
    std::string name;
    Selection rows;
    Columns columns;
    /// The columns that tell rows apart; empty if only all of them do.
    std::vector<std::string> key;
  };

  /// Throws `usage` for a mark of another source or column.
  Increment(ReadSession& session, Source source, const IncrementOptions& options);
  Increment(const Increment&) = delete;
  Increment& operator=(const Increment&) = delete;

  /// Nothing if no value is past the mark.
  [[nodiscard]] const std::optional<Selection>& between() const { return between_; }
  /// They refer to this object.
  [[nodiscard]] const std::vector<Scan>& ties() const { return ties_; }
  /// Tells of rows that wait for a later load; empty if none do.
  [[nodiscard]] const std::string& note() const { return note_; }
  /// Once all rows have been read.
  [[nodiscard]] std::string mark() const { return format_mark(next_); }

 private:
  /// `before` is null if every row that is there counts as loaded.
  void add_ties(const std::optional<Scalar>& value, const Ties* before, Ties& after);
  void add_greatest(const Scalar& value, const Ties* before);
  [[nodiscard]] Selection rows_with(const std::optional<Scalar>& value) const;
  std::uint64_t count(const std::optional<Scalar>& value);
  void resume(const std::string& mark);

  ReadSession& session_;
  Source source_;
  bool is_by_day_ = false;
  Mark last_;
  Mark next_;
  /// Takes the rows of a group that will not be looked at again.
  Ties forgotten_;
  std::optional<Selection> between_;
  std::vector<Scan> ties_;
  std::string note_;
};

}  // namespace howdah::rows::database
