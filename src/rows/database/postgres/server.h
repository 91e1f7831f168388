// What howdah asks of a PostgreSQL server, whether through libpq or through psqlodbc.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rows/database/session.h"

namespace howdah::rows::database::postgres {

/// Statements that fix the forms of values and the waits, until the transaction ends.
std::string transaction_settings();

class Server {
 public:
  /// Runs a query, with at most one parameter, which is $1. Gives the first value, or "".
  using Ask = std::function<std::string(std::string_view, const std::vector<std::string>&)>;

  Server(const Address& address, Ask ask) : shown_(address.shown), ask_(std::move(ask)) {}

  /// The schema in which the search path finds it.
  [[nodiscard]] std::string schema_of(const TableName& table) const;
  /// As `ReadSession::check_whole`.
  void check_whole(const TableName& table) const;
  /// As `WriteSession::cascades_to`.
  [[nodiscard]] std::string cascades_to(const TableName& table) const;
  /// Throws `bad_input` if the table took fewer rows than were sent, unless the transaction has
  /// written as many anywhere: a trigger that moves a row also reports it as not taken.
  void check_kept(std::uint64_t sent, std::uint64_t taken) const;

 private:
  std::string shown_;
  Ask ask_;
};

}  // namespace howdah::rows::database::postgres
