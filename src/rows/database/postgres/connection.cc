#include "rows/database/postgres/connection.h"

#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/descriptor.h"
#include "base/detached.h"
#include "base/environment.h"
#include "base/shared_library.h"
#include "base/text.h"
#include "rows/database/drivers.h"
#include "rows/database/parting.h"

namespace howdah::rows::database::postgres {
namespace {

struct Libpq {
  SharedLibrary library{"libpq.so.5"};
  HOWDAH_IMPORT(PQcancel);
  HOWDAH_IMPORT(PQclear);
  HOWDAH_IMPORT(PQcmdTuples);
  HOWDAH_IMPORT(PQconnectdbParams);
  HOWDAH_IMPORT(PQconnectionNeedsPassword);
  HOWDAH_IMPORT(PQconninfo);
  HOWDAH_IMPORT(PQconninfoFree);
  HOWDAH_IMPORT(PQconninfoParse);
  HOWDAH_IMPORT(PQconsumeInput);
  HOWDAH_IMPORT(PQerrorMessage);
  HOWDAH_IMPORT(PQfinish);
  HOWDAH_IMPORT(PQflush);
  HOWDAH_IMPORT(PQfmod);
  HOWDAH_IMPORT(PQfname);
  HOWDAH_IMPORT(PQfreeCancel);
  HOWDAH_IMPORT(PQfreemem);
  HOWDAH_IMPORT(PQftype);
  HOWDAH_IMPORT(PQgetCancel);
  HOWDAH_IMPORT(PQgetCopyData);
  HOWDAH_IMPORT(PQgetResult);
  HOWDAH_IMPORT(PQgetisnull);
  HOWDAH_IMPORT(PQgetvalue);
  HOWDAH_IMPORT(PQisBusy);
  HOWDAH_IMPORT(PQnfields);
  HOWDAH_IMPORT(PQntuples);
  HOWDAH_IMPORT(PQparameterStatus);
  HOWDAH_IMPORT(PQputCopyData);
  HOWDAH_IMPORT(PQputCopyEnd);
  HOWDAH_IMPORT(PQresultErrorField);
  HOWDAH_IMPORT(PQresultErrorMessage);
  HOWDAH_IMPORT(PQresultStatus);
  HOWDAH_IMPORT(PQsendDescribePrepared);
  HOWDAH_IMPORT(PQsendPrepare);
  HOWDAH_IMPORT(PQsendQuery);
  HOWDAH_IMPORT(PQsendQueryParams);
  HOWDAH_IMPORT(PQsetNoticeReceiver);
  HOWDAH_IMPORT(PQsetnonblocking);
  HOWDAH_IMPORT(PQsocket);
  HOWDAH_IMPORT(PQstatus);
  HOWDAH_IMPORT(PQtransactionStatus);
};

const Libpq& pq() {
  static const Libpq functions;
  return functions;
}

using Handle = std::unique_ptr<PGconn, void (*)(PGconn*)>;

std::string one_line(std::string_view text) {
  std::string line;
  for (const std::string_view part : split(trim(text), '\n')) {
    line.append(line.empty() ? "" : " ").append(trim(part));
  }
  return line;
}

/// By the object ids of the built-in types, which never change. A domain comes as its base type.
ColumnType type_of(Oid id, int modifier) {
  static const std::map<Oid, Type> types{
      {16, Type::boolean}, {17, Type::binary},      {20, Type::int64},         {21, Type::int16},
      {23, Type::int32},   {700, Type::float32},    {701, Type::float64},      {1082, Type::date},
      {1083, Type::time},  {1114, Type::timestamp}, {1184, Type::timestamp_tz}};
  constexpr Oid numeric = 1700;
  // Past a header of 4 are 16 bits of precision and 16 of scale. A negative scale looks too large.
  if (id == numeric) return decimal_type((modifier - 4) / 0x10000, (modifier - 4) % 0x10000);
  const auto found = types.find(id);
  return {.type = found != types.end() ? found->second : Type::text};
}

/// It blocks, since only then does libpq time out one host and go on to the next.
Handle connect(const Address& address, const std::string& application) {
  // libpq's own message would quote the URL.
  PQconninfoOption* const parsed = pq().PQconninfoParse(address.target.c_str(), nullptr);
  if (parsed == nullptr) {
    fail(ErrorCode::usage,
         "the PostgreSQL URL is malformed or has an unknown parameter; write '%', '&' and '=' in a "
         "value as %25, %26 and %3D");
  }
  pq().PQconninfoFree(parsed);
  const std::string timeout =
      environment_variable("PGCONNECT_TIMEOUT").value_or(std::to_string(connect_timeout.count()));
  // The URL wins over what comes before it. Empty values are passed over.
  const std::array<const char*, 10> keys{"fallback_application_name",
                                         "connect_timeout",
                                         "keepalives_idle",
                                         "keepalives_interval",
                                         "keepalives_count",
                                         "dbname",
                                         "user",
                                         "password",
                                         "client_encoding",
                                         nullptr};
  const std::array<const char*, 10> values{
      application.c_str(),  timeout.c_str(),          "30",   "10",   "6", address.target.c_str(),
      address.user.c_str(), address.password.c_str(), "UTF8", nullptr};
  Handle connection(pq().PQconnectdbParams(keys.data(), values.data(), 1), pq().PQfinish);
  if (pq().PQstatus(connection.get()) == CONNECTION_OK) return connection;

  // No SQLSTATE comes with a failure to connect.
  std::string message = one_line(pq().PQerrorMessage(connection.get()));
  ErrorCode code = message.contains("FATAL") ? ErrorCode::unavailable : ErrorCode::connection;
  if (message.contains("authentication failed") || message.contains("pg_hba.conf")) {
    code = ErrorCode::authentication;
  } else if (pq().PQconnectionNeedsPassword(connection.get()) != 0) {
    code = ErrorCode::authentication;
    message += "; set PGPASSWORD, fill ~/.pgpass, or save a connection with --password-file";
  }
  fail(code, "{}: {}", address.shown, message);
}

}  // namespace

Reply::Reply(pg_result* result) : result_(result, pq().PQclear) {}

Columns Reply::columns() const {
  Columns columns;
  for (int field = 0; field < pq().PQnfields(get()); ++field) {
    columns.names.emplace_back(pq().PQfname(get(), field));
    columns.types.push_back(type_of(pq().PQftype(get(), field), pq().PQfmod(get(), field)));
  }
  columns.count = columns.names.size();
  return columns;
}

std::vector<std::string> Reply::texts() const {
  std::vector<std::string> values;
  for (int row = 0; row < pq().PQntuples(get()); ++row) {
    if (pq().PQgetisnull(get(), row, 0) == 0) values.emplace_back(pq().PQgetvalue(get(), row, 0));
  }
  return values;
}

std::string Reply::text() const {
  const std::vector<std::string> values = texts();
  return values.empty() ? "" : values.front();
}

Connection::Connection(const Address& address, std::string_view application)
    : address_(address),
      connection_(run_detached(
          Clock::now() + (10 * connect_timeout), connect_timed_out(address),
          [address, name = std::string(application)] { return connect(address, name); })) {
  check(pq().PQsetnonblocking(connection_.get(), 1) == 0);
  pq().PQsetNoticeReceiver(
      connection_.get(),
      [](void* count, const PGresult* /*notice*/) { ++*static_cast<std::uint64_t*>(count); },
      &notices_);
}

Connection::~Connection() {
  // The server notices a closed connection only when it next reads or writes. A pooler passes the
  // request on only while the connection is open.
  if (pq().PQtransactionStatus(connection_.get()) != PQTRANS_ACTIVE) return;
  std::unique_ptr<PGcancel, void (*)(PGcancel*)> request(pq().PQgetCancel(connection_.get()),
                                                         pq().PQfreeCancel);
  if (!request) return;
  take_leave([request = std::move(request)] {
    std::array<char, 256> error{};
    pq().PQcancel(request.get(), error.data(), static_cast<int>(error.size()));
  });
}

Server Connection::server() {
  return {address_, [this](std::string_view statement, const std::vector<std::string>& parameters) {
            return query(std::string(statement), parameters).text();
          }};
}

void Connection::begin(std::string_view start) {
  const std::string script = fmt::format("{}; {}", start, transaction_settings());
  check(pq().PQsendQuery(connection_.get(), script.c_str()) != 0);
  last_reply();
}

Reply Connection::query(const std::string& statement, const std::vector<std::string>& parameters) {
  std::vector<const char*> values(parameters.size());
  std::ranges::transform(parameters, values.begin(), &std::string::c_str);
  was_refused_ = false;
  check(pq().PQsendQueryParams(connection_.get(), statement.c_str(),
                               static_cast<int>(values.size()), nullptr, values.data(), nullptr,
                               nullptr, 0) != 0);
  return last_reply();
}

Columns Connection::describe(const std::string& statement) {
  check(pq().PQsendPrepare(connection_.get(), "", statement.c_str(), 0, nullptr) != 0);
  last_reply();
  check(pq().PQsendDescribePrepared(connection_.get(), "") != 0);
  return last_reply().columns();
}

std::vector<std::string> Connection::primary_key(const TableName& table) {
  return query(
             "SELECT attname FROM pg_catalog.pg_constraint JOIN pg_catalog.pg_attribute ON "
             "attrelid = conrelid AND attnum = ANY(conkey) WHERE conrelid = $1::regclass AND "
             "contype = 'p' ORDER BY attnum",
             {sql.table(table)})
      .texts();
}

std::size_t Connection::fetch(Buffer& text) {
  const Libpq& library = pq();
  std::size_t rows = 0;
  while (is_copying_out_ && text.size() < Cursor::fetch_size) {
    char* row = nullptr;
    const int size = library.PQgetCopyData(connection_.get(), &row, 1);
    if (size > 0) {
      const std::unique_ptr<char, void (*)(void*)> owner(row, library.PQfreemem);
      if (static_cast<std::size_t>(size) > max_row_bytes) {
        fail(ErrorCode::limit, "{}: a row is longer than {}", address_.shown,
             human_size(max_row_bytes));
      }
      text.append({row, static_cast<std::size_t>(size)});
      ++rows;
    } else if (size == 0) {
      receive();
    } else {
      check(size == -1);
      is_copying_out_ = false;
      last_reply();
    }
  }
  return rows;
}

bool Connection::put(std::string_view rows) {
  // libpq moves what it could not send yet to the front of its buffer, so that must be small.
  constexpr std::size_t piece = std::size_t{128} << 10;
  const std::uint64_t notices = notices_;
  bool has_heard = wait_ready(pq().PQsocket(connection_.get()), POLLIN, Clock::now()) != 0;
  if (has_heard) check(pq().PQconsumeInput(connection_.get()) != 0);
  for (std::size_t at = 0; at < rows.size(); at += piece) {
    const int size = static_cast<int>(std::min(piece, rows.size() - at));
    check(pq().PQputCopyData(connection_.get(), &rows[at], size) == 1);
    has_heard = flush() || has_heard;
  }
  // libpq hands on notices at once, but keeps an error to itself until the COPY has been ended.
  std::ignore = pq().PQisBusy(connection_.get());
  return !has_heard || notices_ != notices;
}

std::uint64_t Connection::end_put() {
  check(pq().PQputCopyEnd(connection_.get(), nullptr) == 1);
  return std::stoull(pq().PQcmdTuples(last_reply().get()));
}

std::string Connection::setting(const char* name) const {
  const char* const value = pq().PQparameterStatus(connection_.get(), name);
  return value != nullptr ? value : "";
}

std::string Connection::identity() const {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      pq().PQconninfo(connection_.get()), pq().PQconninfoFree);
  std::map<std::string, std::string> values;
  for (const auto* each = options.get(); each != nullptr && each->keyword != nullptr; ++each) {
    if (each->val != nullptr) values[each->keyword] = each->val;
  }
  return fmt::format("postgresql://{}:{}/{}", values[values["host"].empty() ? "hostaddr" : "host"],
                     values["port"], values["dbname"]);
}

bool Connection::flush() {
  bool has_heard = false;
  while (const int state = pq().PQflush(connection_.get())) {
    check(state == 1);
    const int ready = wait_ready(pq().PQsocket(connection_.get()), POLLIN | POLLOUT, no_deadline);
    if (ready == POLLOUT) continue;
    has_heard = true;
    check(pq().PQconsumeInput(connection_.get()) != 0);
  }
  return has_heard;
}

void Connection::receive() {
  // TLS may hold bytes that the socket no longer shows, so the wait is short.
  wait_ready(pq().PQsocket(connection_.get()), POLLIN, Clock::now() + Duration(100));
  check(pq().PQconsumeInput(connection_.get()) != 0);
}

Reply Connection::last_reply() {
  flush();
  Reply last(nullptr);
  std::optional<Error> error;
  while (true) {
    const Result<void> waited = attempt([this] {
      while (pq().PQisBusy(connection_.get()) != 0) receive();
    });
    // A server that hangs up has often said why.
    if (!waited) throw error.value_or(waited.error());
    Reply reply(pq().PQgetResult(connection_.get()));
    if (reply.get() == nullptr) break;
    const ExecStatusType status = pq().PQresultStatus(reply.get());
    is_copying_out_ = status == PGRES_COPY_OUT;
    if (is_copying_out_ || status == PGRES_COPY_IN) return reply;
    if (status == PGRES_FATAL_ERROR && !error) error = error_of(reply);
    last = std::move(reply);
  }
  if (!error) return last;
  // A pooler that has lost its server says so, and may keep the client's connection.
  was_refused_ =
      pq().PQstatus(connection_.get()) == CONNECTION_OK && error->code() != ErrorCode::connection;
  throw Error(*error);
}

void Connection::check(bool succeeded) const {
  if (succeeded) return;
  fail(ErrorCode::connection, "{}: {}", address_.shown,
       one_line(pq().PQerrorMessage(connection_.get())));
}

Error Connection::error_of(const Reply& reply) const {
  const auto field = [&](int code) {
    const char* const text = pq().PQresultErrorField(reply.get(), code);
    return std::string(text != nullptr ? text : "");
  };
  const std::string state = field(PG_DIAG_SQLSTATE);
  if (state.empty()) {
    return make_error(ErrorCode::connection, "{}: {}", address_.shown,
                      one_line(pq().PQresultErrorMessage(reply.get())));
  }
  std::string message = fmt::format("{}: {}", address_.shown, field(PG_DIAG_MESSAGE_PRIMARY));
  for (const std::string& text : {field(PG_DIAG_MESSAGE_DETAIL), field(PG_DIAG_MESSAGE_HINT)}) {
    if (!text.empty()) message += "; " + one_line(text);
  }
  return {code_of_state(state), std::move(message), state, field(PG_DIAG_CONTEXT)};
}

}  // namespace howdah::rows::database::postgres
