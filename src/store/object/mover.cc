#include "store/object/mover.h"

#include <variant>

#include "base/call_window.h"
#include "base/path.h"
#include "store/object/keys.h"
#include "store/object/object_reader.h"
#include "store/object/object_writer.h"
#include "store/object/sender.h"

namespace howdah::object {
namespace {

constexpr std::size_t copies_at_once = 16;

void require_unchanged(Session& session, const Object& object) {
  const std::optional<Object> now = session.head(object.key);
  if (now && now->version != object.version) {
    throw session.error(ErrorCode::changed, object.key, "changed while it was being copied");
  }
}

class Move {
 public:
  Move(std::shared_ptr<Session> session, Remover& remover, std::string from, std::string to)
      : session_(std::move(session)),
        remover_(&remover),
        from_(std::move(from)),
        to_(std::move(to)) {}

  void run(bool overwrite) {
    const std::optional<Object> source = look_up(*session_, from_);
    if (!source) throw session_->missing(from_);
    if (from_ == to_) throw taken();
    if (is_within("/" + to_, "/" + from_)) {
      throw session_->error(ErrorCode::invalid_path, from_, "cannot be moved into itself");
    }
    const std::optional<Object> old = look_up(*session_, to_);
    if (old && (!overwrite || old->is_directory != source->is_directory || holds_entries(*old))) {
      throw taken();
    }
    if (!old) require_parent();
    if (Hierarchy* const hierarchy = session_->hierarchy()) {
      rename(*hierarchy, overwrite);
    } else if (source->is_directory) {
      move_directory();
    } else {
      move_object(*source, to_, overwrite);
    }
  }

 private:
  [[nodiscard]] Error taken() const {
    return session_->error(ErrorCode::already_exists, to_, "already exists");
  }

  bool holds_entries(const Object& object) {
    if (!object.is_directory) return false;
    const Listing inside = session_->first_keys(prefix_of(to_), 2);
    return !inside.prefixes.empty() ||
           (!inside.objects.empty() && inside.objects.back().key != prefix_of(to_));
  }

  void require_parent() {
    const std::string path = "/" + to_;
    const auto parent = look_up(*session_, std::string(parent_path(path).substr(1)));
    if (parent && parent->is_directory) return;
    throw session_->error(ErrorCode::not_found, to_, "its directory does not exist");
  }

  void rename(Hierarchy& hierarchy, bool overwrite) {
    const Result<void> renamed = session_->repeat(from_, [&] {
      const CleanupScope until_answered(change_grace);
      return hierarchy.rename(from_, to_, overwrite).transform_error([&](Failure failure) {
        if (failure.fault != Fault::maybe_applied && failure.error.code() != ErrorCode::cancelled) {
          return failure;
        }
        return Failure{.error = {ErrorCode::outcome_unknown,
                                 failure.error.message() + "; whether it was moved is not known"}};
      });
    });
    if (failed_with(renamed, ErrorCode::changed)) throw taken();
    unwrap(renamed);
  }

  void move_object(const Object& object, const std::string& to, bool overwrite) {
    copy(session_, object, to, overwrite);
    require_unchanged(*session_, object);
    remover_->start({.key = object.key, .version = object.version}).get();
  }

  void move_key(const Object& object) {
    const std::string to = to_ + object.key.substr(from_.size());
    if (!object.is_directory && !to.ends_with('/')) return move_object(object, to, false);
    const std::string directory = to.substr(0, to.size() - (to.ends_with('/') ? 1 : 0));
    unwrap(session_->repeat(directory, [&] { return session_->bucket().put_marker(directory); }));
    remover_->start({.key = object.key}).get();
  }

  void move_directory() {
    ListRequest request{
        .prefix = prefix_of(from_), .delimited = false, .max_keys = session_->settings().page_size};
    bool any = false;
    WorkerPool pool(copies_at_once);
    CallWindow<std::monostate, void> calls(
        copies_at_once, [](auto, Result<void> moved) { unwrap(std::move(moved)); });
    calls.run([&] {
      do {
        Listing page = session_->list(request);
        for (const Object& object : page.objects) {
          if (!object.key.starts_with(request.prefix) || !is_path(object.key)) {
            throw stray_key(*session_, from_, object.key);
          }
          any = true;
          calls.add({}, pool.submit([this, object] { move_key(object); }));
        }
        request.token = std::move(page.next_token);
      } while (!request.token.empty());
    });
    if (!any) unwrap(session_->repeat(to_, [&] { return session_->bucket().put_marker(to_); }));
    const Result<void> gone = attempt([&] { remover_->remove_directory(from_, false); });
    if (!failed_with(gone, ErrorCode::not_found)) unwrap(gone);
  }

  std::shared_ptr<Session> session_;
  Remover* remover_;
  std::string from_;
  std::string to_;
};

}  // namespace

void copy(const std::shared_ptr<Session>& session, const Object& from, const std::string& to,
          bool overwrite) {
  const WriteOptions options{.condition = {.absent = !overwrite}, .stamp = new_stamp()};
  Bucket& bucket = session->bucket();
  std::unique_ptr<Upload> upload = unwrap(session->repeat(to, [&] {
    const CleanupScope until_answered(change_grace);
    return bucket.start_copy(from, to, options);
  }));
  Written written =
      upload ? Sender(*session, to, options, std::move(upload)).finish()
             : session->write(to, options.stamp, [&] { return bucket.copy(from, to, options); });
  if (failed_with(written.version, ErrorCode::unsupported)) {
    Sender sender(*session, to, options);
    make_reader(session, from)->stream(0, from.size, [&](auto bytes) { sender.write(bytes); });
    written = sender.finish();
  }
  // The condition that failed may be the source's.
  if (failed_with(written.version, ErrorCode::changed)) require_unchanged(*session, from);
  created_version(*session, to, std::move(written));
}

void move(const std::shared_ptr<Session>& session, Remover& remover, const std::string& from,
          const std::string& to, bool overwrite) {
  Move(session, remover, from, to).run(overwrite);
}

}  // namespace howdah::object
