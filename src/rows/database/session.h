// What a driver does. Rows cross in both directions as the text of copy_text.h.
//
// A session is one connection and one transaction, used by one thread at a time. Dropping it stops
// its statement and rolls back. Errors start with the address as it is shown, and every wait ends
// on cancellation.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "rows/bytes/buffer.h"
#include "rows/database/address.h"
#include "rows/database/sql.h"
#include "rows/row.h"

namespace howdah::rows::database {

inline constexpr std::chrono::seconds connect_timeout{30};
/// How long to wait for a lock that someone else holds.
inline constexpr std::chrono::seconds lock_timeout{60};

/// The result of one statement.
class Cursor {
 public:
  virtual ~Cursor() = default;
  /// Fills the empty `text` with whole rows, about `fetch_size` bytes of them, and returns their
  /// number; 0 at the end.
  virtual std::size_t fetch(Buffer& text) = 0;

  static constexpr std::size_t fetch_size = std::size_t{512} << 10;
};

class ReadSession {
 public:
  virtual ~ReadSession() = default;

  [[nodiscard]] virtual Sql sql() const = 0;
  /// Names the database without the user, as far as the driver's own settings fill the address in.
  [[nodiscard]] virtual std::string identity() const = 0;
  /// The product and its version.
  [[nodiscard]] virtual std::string product() const = 0;

  /// First of all: starts the transaction, and gives the names and types of `query`'s columns.
  virtual Columns begin(const std::string& query) = 0;
  /// Throws if the database may hide rows of `table` from this user, who has not accepted that.
  virtual void check_whole(const TableName& /*table*/) {}
  /// The session does nothing else until the cursor has reached its end.
  virtual std::unique_ptr<Cursor> read(const Statement& statement, const Columns& columns) = 0;
  /// The values of a small result's one column, without nulls.
  virtual std::vector<Scalar> scalars(const Statement& statement) = 0;
  /// Empty if it has none.
  virtual std::vector<std::string> primary_key(const TableName& table) = 0;

  /// Another session, which has begun, and sees what this one sees if the database can share that.
  /// Null if it can, but not now.
  virtual std::unique_ptr<ReadSession> join() = 0;
  /// What lets sessions in other processes see what this one sees, for as long as it lives. Empty
  /// if the database cannot share that.
  virtual std::string export_snapshot() { return {}; }
  /// In place of `begin`, with what that gave.
  virtual void import_snapshot(const std::string& /*snapshot*/) {}
  /// What to put after FROM to read a fair part of `table` cheaply, or else all of it.
  virtual std::string sample_of(const TableName& table) { return sql().table(table); }
  /// Throws if the database tells that new rows of `table` get values of `column` out of order.
  virtual void check_rising(const TableName& /*table*/, const std::string& /*column*/) {}
  /// Waits for the open transactions that may yet commit rows with values up to `top`, as far as
  /// the database tells of them, and then sees their rows. Throws `busy` after `patience`.
  virtual void await_writers(const Scalar& /*top*/, Duration /*patience*/) {}
};

struct Table {
  Columns columns;
  /// Those whose values the database computes.
  std::vector<std::string> generated;
  std::vector<std::string> primary_key;
};

struct InsertPlan {
  TableName table;
  /// With names and types.
  Columns columns;
  /// If not empty, a row takes the place of the one with its key, also of an earlier new one.
  std::vector<std::string> key;
};

enum class Outcome : std::uint8_t { committed, rolled_back, unknown };

/// The methods are in the order of their use.
class WriteSession {
 public:
  virtual ~WriteSession() = default;

  /// Starts the transaction.
  virtual Table begin(const TableName& table) = 0;
  /// Another table whose rows change when rows of this one are deleted, if there is one.
  virtual std::string cascades_to(const TableName& table) = 0;
  /// Returns whether the table is then empty: a trigger or a rule can keep rows.
  virtual bool delete_rows(const TableName& table) = 0;

  virtual void start_rows(const InsertPlan& plan) = 0;
  /// Whole rows, followed by padding. A refusal may come with later ones, or at their end.
  virtual void write(std::string_view rows) = 0;
  virtual void end_rows() = 0;
  /// After one of those two has failed: the row to blame, counted from 1, if that is known.
  [[nodiscard]] virtual std::optional<std::uint64_t> refused_row() const = 0;

  /// What `outcome_of` takes.
  virtual std::string transaction_id() = 0;
  /// If it throws, nothing was committed, unless the code is `outcome_unknown`.
  virtual void commit() = 0;

  /// In place of all the above: how another session's transaction ended. It waits a while for one
  /// that is still open.
  virtual Outcome outcome_of(const std::string& transaction_id) = 0;
};

/// Each connects, and loads the driver's library if it is the first to.
std::unique_ptr<ReadSession> connect_to_read(const Address& address);
std::unique_ptr<WriteSession> connect_to_write(const Address& address);

}  // namespace howdah::rows::database
