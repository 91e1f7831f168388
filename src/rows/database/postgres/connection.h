// libpq, with waits that end on cancellation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rows/database/postgres/server.h"
#include "rows/database/session.h"

struct pg_conn;
struct pg_result;

namespace howdah::rows::database::postgres {

inline constexpr Sql sql{.has_parameters = false};

class Reply {
 public:
  explicit Reply(pg_result* result);

  [[nodiscard]] Columns columns() const;
  /// The values of the first column, without nulls.
  [[nodiscard]] std::vector<std::string> texts() const;
  /// The first of them; empty if there is none.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] pg_result* get() const { return result_.get(); }

 private:
  std::unique_ptr<pg_result, void (*)(pg_result*)> result_;
};

/// An error's trace is the server's context. No statement has a deadline, since a big one may be
/// silent for hours. TCP keepalives find a server that has gone.
class Connection {
 public:
  /// `application` is what the server shows for the session.
  Connection(const Address& address, std::string_view application);
  /// Cancels the statement that is running.
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Runs `start`, which begins a transaction, and fixes the forms of values until its end.
  void begin(std::string_view start);
  /// One statement, with $1 and so on for `parameters`. After COPY, use the methods below.
  Reply query(const std::string& statement, const std::vector<std::string>& parameters = {});
  /// Without running it, and so without the right to.
  Columns describe(const std::string& statement);
  std::vector<std::string> primary_key(const TableName& table);
  /// It refers to this object.
  Server server();

  /// As `Cursor::fetch`.
  std::size_t fetch(Buffer& text);
  /// False if the server has said something meanwhile, which is most likely a refusal.
  bool put(std::string_view rows);
  /// Returns the number of rows that the table took.
  std::uint64_t end_put();

  /// Whether the server has refused a statement and is still there.
  [[nodiscard]] bool was_refused() const { return was_refused_; }
  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] std::string setting(const char* name) const;
  /// Its hosts, ports and database.
  [[nodiscard]] std::string identity() const;

 private:
  /// Returns whether anything arrived.
  bool flush();
  void receive();
  Reply last_reply();
  void check(bool succeeded) const;
  [[nodiscard]] Error error_of(const Reply& reply) const;

  Address address_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  bool is_copying_out_ = false;
  std::uint64_t notices_ = 0;
  bool was_refused_ = false;
};

}  // namespace howdah::rows::database::postgres
