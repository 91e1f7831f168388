#include "rows/database/odbc/detached.h"

#include <functional>
#include <mutex>
#include <stop_token>
#include <utility>

#include "rows/database/drivers.h"
#include "rows/database/parting.h"

namespace howdah::rows::database::odbc {
namespace {

/// Owns a `Target` together with the calls that are still running. Dropping it cancels those.
template <class Target>
class Caller {
 public:
  explicit Caller(std::unique_ptr<Target> target) : shared_(std::make_shared<Shared>()) {
    shared_->target = std::move(target);
  }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() {
    take_leave([shared = std::move(shared_)] {
      shared->stop.request_stop();
      const std::scoped_lock lock(shared->busy);
      shared->target.reset();
    });
  }

  /// Invokes `work` with the target and `arguments`, all of which the call owns.
  template <class Work, class... Arguments>
  auto operator()(Work work, Arguments... arguments) const {
    throw_if_cancelled();
    return run_detached(
        no_deadline, Error(ErrorCode::timeout, "no answer"),
        [shared = shared_, work = std::move(work), ... arguments = std::move(arguments)]() mutable {
          const CancelScope scope(shared->stop.get_token());
          const std::scoped_lock lock(shared->busy);
          // The target may be gone by now.
          throw_if_cancelled();
          return std::invoke(work, *shared->target, std::move(arguments)...);
        });
  }

 private:
  struct Shared {
    std::stop_source stop;
    std::mutex busy;
    std::unique_ptr<Target> target;
  };
  std::shared_ptr<Shared> shared_;
};

struct Source {
  std::unique_ptr<ReadSession> session;
  std::unique_ptr<Cursor> cursor;
};

class DetachedCursor final : public Cursor {
 public:
  explicit DetachedCursor(const Caller<Source>& call) : call_(call) {}

  std::size_t fetch(Buffer& text) override {
    auto [rows, filled] = call_(
        [](Source& source, Buffer room) {
          const std::size_t count = source.cursor->fetch(room);
          return std::pair(count, std::move(room));
        },
        std::move(text));
    text = std::move(filled);
    return rows;
  }

 private:
  const Caller<Source>& call_;
};

class DetachedReading final : public ReadSession {
 public:
  explicit DetachedReading(std::unique_ptr<ReadSession> session)
      : sql_(session->sql()),
        identity_(session->identity()),
        call_(std::make_unique<Source>(std::move(session))) {}

  [[nodiscard]] Sql sql() const override { return sql_; }
  [[nodiscard]] std::string identity() const override { return identity_; }
  [[nodiscard]] std::string product() const override {
    return call_([](Source& source) { return source.session->product(); });
  }
  Columns begin(const std::string& query) override {
    return call_([query](Source& source) { return source.session->begin(query); });
  }
  void check_whole(const TableName& table) override {
    call_([table](Source& source) { source.session->check_whole(table); });
  }
  std::unique_ptr<Cursor> read(const Statement& statement, const Columns& columns) override {
    call_([statement, columns](Source& source) {
      source.cursor.reset();
      source.cursor = source.session->read(statement, columns);
    });
    return std::make_unique<DetachedCursor>(call_);
  }
  std::vector<Scalar> scalars(const Statement& statement) override {
    return call_([statement](Source& source) { return source.session->scalars(statement); });
  }
  std::vector<std::string> primary_key(const TableName& table) override {
    return call_([table](Source& source) { return source.session->primary_key(table); });
  }
  std::unique_ptr<ReadSession> join() override {
    return detached(call_([](Source& source) { return source.session->join(); }));
  }

 private:
  Sql sql_;
  std::string identity_;
  Caller<Source> call_;
};

class DetachedWriting final : public WriteSession {
 public:
  explicit DetachedWriting(std::unique_ptr<WriteSession> session) : call_(std::move(session)) {}

  Table begin(const TableName& table) override { return call_(&WriteSession::begin, table); }
  std::string cascades_to(const TableName& table) override {
    return call_(&WriteSession::cascades_to, table);
  }
  bool delete_rows(const TableName& table) override {
    return call_(&WriteSession::delete_rows, table);
  }
  void start_rows(const InsertPlan& plan) override { call_(&WriteSession::start_rows, plan); }
  void write(std::string_view rows) override {
    call_([](WriteSession& session, const Buffer& own) { session.write(own.view()); },
          Buffer(rows));
  }
  void end_rows() override { call_(&WriteSession::end_rows); }
  [[nodiscard]] std::optional<std::uint64_t> refused_row() const override {
    return attempt([this] { return call_(&WriteSession::refused_row); }).value_or(std::nullopt);
  }
  std::string transaction_id() override { return call_(&WriteSession::transaction_id); }
  void commit() override {
    const Result<void> done = attempt([this] { call_(&WriteSession::commit); });
    if (failed_with(done, ErrorCode::cancelled)) throw unsettled_commit(done.error());
    unwrap(done);
  }
  Outcome outcome_of(const std::string& id) override {
    return call_(&WriteSession::outcome_of, id);
  }

 private:
  Caller<WriteSession> call_;
};

}  // namespace

std::unique_ptr<ReadSession> detached(std::unique_ptr<ReadSession> session) {
  return std::make_unique<DetachedReading>(std::move(session));
}

std::unique_ptr<WriteSession> detached(std::unique_ptr<WriteSession> session) {
  return std::make_unique<DetachedWriting>(std::move(session));
}

}  // namespace howdah::rows::database::odbc
