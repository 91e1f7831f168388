#include "store/object/object_writer.h"

#include <utility>

#include "store/object/object_reader.h"
#include "store/object/sender.h"

namespace howdah::object {
namespace {

using namespace std::chrono_literals;

class Creator final : public Writer {
 public:
  Creator(std::shared_ptr<Session> session, std::string key, bool replace)
      : session_(std::move(session)),
        key_(std::move(key)),
        sender_(*session_, key_, {.condition = {.absent = !replace}, .stamp = new_stamp()}) {}

  void write(std::string_view bytes) override { sender_.write(bytes); }
  void flush() override {
    throw session_->error(ErrorCode::unsupported, key_, "shows only once it is whole");
  }
  void sync() override { flush(); }
  void commit() override { created_version(*session_, key_, sender_.finish()); }

 private:
  std::shared_ptr<Session> session_;
  std::string key_;
  Sender sender_;
};

class Appender final : public Writer {
 public:
  /// With `creation`, the first sync makes a new object under that condition.
  Appender(std::shared_ptr<Session> session, std::string key, std::optional<Object> current,
           std::optional<Condition> creation)
      : session_(std::move(session)),
        key_(std::move(key)),
        current_(std::move(current)),
        creation_(std::move(creation)) {}

  ~Appender() override {
    if (!removes_if_dropped_ || !current_ || !process_.is_current()) return;
    std::ignore = attempt([&] {
      const CleanupScope cleanup(change_grace);
      const std::optional<Object> now = session_->head(key_);
      if (!now || now->version != current_->version) return;
      const Removal removal{.key = key_, .version = now->version};
      std::ignore =
          session_->repeat(key_, [&] { return session_->bucket().remove({&removal, 1}); });
    });
  }

  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;

  void write(std::string_view bytes) override { gathered_.append(bytes); }
  void flush() override { sync(); }

  void sync() override {
    throw_if_cancelled();
    if (creation_) {
      created_version(*session_, key_, send(*std::exchange(creation_, std::nullopt)));
      removes_if_dropped_ = true;
    } else {
      append();
    }
    gathered_ = {};
  }

  void commit() override {
    sync();
    removes_if_dropped_ = false;
  }

 private:
  void append() {
    for (Backoff rivals(10ms, 1s, 5min); !current_ || gathered_.size() > 0;) {
      const Condition unchanged{.absent = !current_, .version = current_ ? current_->version : ""};
      Result<Written> written = attempt([&] { return send(unchanged); });
      if (written && written->version) return;
      const Error& error = written ? written->version.error() : written.error();
      const bool was_removed = current_ && error.code() == ErrorCode::not_found;
      if (error.code() != ErrorCode::changed && !was_removed) throw Error(error);
      if (written) require_not_appended();
      if (!rivals.sleep()) {
        throw session_->error(ErrorCode::busy, key_, "other writers keep changing it first");
      }
      std::optional<Object> now = session_->head(key_);
      if (was_removed && now && now->version == current_->version) throw Error(error);
      if (now && now->is_directory) {
        throw session_->error(ErrorCode::is_a_directory, key_, "is a directory");
      }
      current_ = std::move(now);
    }
  }

  /// One attempt. If it succeeds, `current_` is the new object.
  Written send(const Condition& condition) {
    const WriteOptions options{.condition = condition,
                               .stamp = new_stamp(current_ ? current_->stamp : "")};
    std::unique_ptr<Upload> upload = current_ ? start_append(*current_, options) : nullptr;
    const bool rewrites = current_ && !upload;
    Sender sender(*session_, key_, options, std::move(upload));
    const ByteSink pass_on = [&](std::string_view bytes) { sender.write(bytes); };
    if (rewrites) make_reader(session_, *current_)->stream(0, current_->size, pass_on);
    gathered_.read(pass_on);
    Written written = sender.finish();
    if (written.version) {
      current_ = {.key = key_,
                  .size = (current_ ? current_->size : 0) + gathered_.size(),
                  .version = *written.version,
                  .stamp = options.stamp};
      if (written.found) current_ = written.found;
    }
    return written;
  }

  /// Null if the store has no way of its own.
  std::unique_ptr<Upload> start_append(const Object& current, const WriteOptions& options) {
    auto upload = session_->repeat(
        key_, [&] { return session_->bucket().start_append(current, gathered_.size(), options); });
    return failed_with(upload, ErrorCode::unsupported) ? nullptr : unwrap(std::move(upload));
  }

  /// After a refusal, which may have followed a reply that was lost. Unless the stamps account for
  /// every write since, bytes like these where they would have gone may be these or another's.
  void require_not_appended() {
    for (Backoff rivals(10ms, 1s, 30s);;) {
      const Result<bool> there = attempt([&] { return may_be_appended(); });
      if (there && !*there) return;
      if (!failed_with(there, ErrorCode::changed) ||
          !attempt([&] { return rivals.sleep(); }).value_or(false))
        break;
    }
    throw session_->error(ErrorCode::outcome_unknown, key_,
                          "a reply was lost, and whether the bytes were appended is not known");
  }

  bool may_be_appended() {
    const Object before = current_.value_or(Object());
    const std::optional<Object> now = session_->head(key_);
    if (!now || now->size < before.size + gathered_.size()) return false;
    if (lists_all_since(now->stamp, before.stamp)) return false;
    const std::unique_ptr<Reader> reader = make_reader(session_, *now);
    std::uint64_t offset = before.size;
    bool same = true;
    gathered_.read([&](std::string_view ours) {
      if (!same) return;
      std::string stored(ours.size(), '\0');
      reader->read(offset, stored);
      offset += ours.size();
      same = stored == ours;
    });
    return same;
  }

  std::shared_ptr<Session> session_;
  std::string key_;
  std::optional<Object> current_;
  std::optional<Condition> creation_;
  Gathered gathered_;
  bool removes_if_dropped_ = false;
  ProcessMark process_;
};

}  // namespace

std::string created_version(const Session& session, const std::string& key, Written written) {
  if (failed_with(written.version, ErrorCode::changed)) {
    throw session.error(ErrorCode::already_exists, key, "already exists");
  }
  return unwrap(std::move(written.version));
}

std::unique_ptr<Writer> make_creator(std::shared_ptr<Session> session, std::string key,
                                     const CreateOptions& options) {
  if (!options.appendable) {
    return std::make_unique<Creator>(std::move(session), std::move(key), options.replace);
  }
  return std::make_unique<Appender>(std::move(session), std::move(key), std::nullopt,
                                    Condition{.absent = !options.replace});
}

std::unique_ptr<Writer> make_appender(std::shared_ptr<Session> session, std::string key,
                                      std::optional<Object> current) {
  return std::make_unique<Appender>(std::move(session), std::move(key), std::move(current),
                                    std::nullopt);
}

}  // namespace howdah::object
