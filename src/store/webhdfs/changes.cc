#include "store/webhdfs/changes.h"

#include "base/backoff.h"
#include "base/path.h"
#include "store/webhdfs/entries.h"
#include "store/webhdfs/refusal.h"

namespace howdah::webhdfs {
namespace {

using namespace std::chrono_literals;

[[noreturn]] void fail_taken() { fail(ErrorCode::already_exists, "already exists"); }
[[noreturn]] void fail_missing() { fail(ErrorCode::not_found, "no such file or directory"); }

/// Gives the server's "boolean", or true if it has none.
bool change(Service& service, const Call& call, const std::function<bool()>& happened) {
  const Result<Json> reply = attempt([&] { return service.call(call); });
  if (failed_with(reply, ErrorCode::outcome_unknown)) {
    if (is_settled(happened)) return true;
    fail(ErrorCode::outcome_unknown, "the request was sent, and may still take effect ({})",
         reply.error().message());
  }
  const Json done = unwrap(reply)["boolean"];
  return (!done && call.op == "RENAME") || done.flag();
}

Call rename_call(const std::string& from, const std::string& to, std::string_view options) {
  Call call =
      Call{.method = "PUT", .op = "RENAME", .path = from, .once = true}.with("destination", to);
  if (!options.empty()) net::add_parameter(call.parameters, "renameoptions", options);
  return call;
}

bool holds(Service& service, const std::string& path, const Entry& entry) {
  const std::optional<Entry> found = stat_if_any(service, path);
  return found && is_same_file(*found, entry);
}

/// A NameNode refuses an option that does not exist. HttpFS takes no notice of any.
bool has_rename_options(Service& service) {
  return !service.settings.is_data_lake && service.fact("renameoptions", [&] {
    const std::string nowhere = "/howdah-" + random_name();
    Call call = rename_call(nowhere, nowhere, "UNKNOWN");
    call.once = false;
    const Result<Json> reply = attempt([&] { return service.call(call); });
    if (!reply && reply.error().remote_type().empty()) unwrap(reply);
    return is_unknown_to_server(reply);
  });
}

void rename_exactly(Service& service, const std::string& from, const std::string& to,
                    RenameOptions options) {
  // For a delete it is enough to know that the entry is gone, which saves a call.
  const auto source = options.to_trash ? std::nullopt : std::optional(stat(service, from));
  const auto send = [&](std::string_view option) {
    const bool moved = change(service, rename_call(from, to, option), [&] {
      return source ? holds(service, to, *source)
                    : !stat_if_any(service, from) && stat_if_any(service, to);
    });
    if (!moved) fail(ErrorCode::io, "the server did not move it");
  };
  if (options.to_trash && !options.overwrite && !service.lacks.trash_option) {
    const Result<void> moved = attempt([&] { send("TO_TRASH"); });
    if (!is_unknown_to_server(moved)) return unwrap(moved);
    service.lacks.trash_option = true;
  }
  send(options.overwrite ? "OVERWRITE" : "NONE");
}

/// Where only the shell's rename is to be had: it says no more than yes or no, replaces nothing,
/// and moves the source into a directory that has the new name.
class PlainRename {
 public:
  PlainRename(Service& service, const std::string& from)
      : service_(service), from_(from), source_(stat(service, from)) {}

  void run(const std::string& to, bool overwrite) {
    if (from_ != to && is_within(to, from_)) {
      fail(ErrorCode::invalid_path, "a directory cannot be moved into itself");
    }
    // Each further round means that another writer has replaced it meanwhile.
    Backoff rivals(5ms, 200ms, 10s);
    while (true) {
      const Result<void> done = attempt([&] { try_once(to, overwrite); });
      if (!overwrite || !std::exchange(was_overtaken_, false) || !rivals.sleep())
        return unwrap(done);
    }
  }

 private:
  void try_once(const std::string& to, bool overwrite) {
    const std::optional<Entry> old = stat_if_any(service_, to);
    if (!old) return move_to(to);
    const bool is_directory = old->type == EntryType::directory;
    if (!overwrite || from_ == to || is_directory != (source_.type == EntryType::directory)) {
      fail_taken();
    }
    if (!is_directory) return service_.settings.is_data_lake ? move_to(to, "OVERWRITE") : swap(to);
    const Result<void> removed = attempt([&] { remove(service_, to, false); });
    if (failed_with(removed, ErrorCode::not_empty)) fail_taken();
    if (!failed_with(removed, ErrorCode::not_found)) unwrap(removed);
    move_to(to);
  }

  /// The old file steps aside, and is removed only once the new one has its name.
  void swap(const std::string& to) {
    throw_if_cancelled();
    const CleanupScope finish;
    const std::string aside = join_path(parent_path(to), "." + random_name() + "._REPLACED_");
    const Result<void> stepped = attempt([&] { PlainRename(service_, to).move_to(aside); });
    was_overtaken_ = failed_with(stepped, ErrorCode::not_found);
    if (failed_with(stepped, ErrorCode::outcome_unknown)) fail_aside(stepped.error(), aside);
    unwrap(stepped);
    const Result<void> moved = attempt([&] { move_to(to); });
    if (moved || failed_with(moved, ErrorCode::already_exists)) {
      std::ignore = attempt([&] { remove(service_, aside, false); });
    } else if (!attempt([&] { PlainRename(service_, aside).run(to, false); })) {
      fail_aside(moved.error(), aside);
    }
    unwrap(moved);
  }

  [[noreturn]] static void fail_aside(const Error& cause, const std::string& aside) {
    fail(ErrorCode::outcome_unknown, "{}; the old file may be at {}", cause.message(), aside);
  }

  void move_to(const std::string& to, std::string_view option = {}) {
    const std::string inside = join_path(to, base_name(from_));
    // HttpFS trims a parameter, and drops a final '/' only after that.
    const bool ends_blank = static_cast<unsigned char>(to.back()) <= ' ';
    const std::string sent = ends_blank && !service_.settings.is_data_lake ? to + "/" : to;
    const bool moved = change(service_, rename_call(from_, sent, option), [&] {
      return !holds(service_, from_, source_) &&
             (holds(service_, to, source_) || holds(service_, inside, source_));
    });
    if (!moved) explain_refusal(to);
    const CleanupScope finish;
    const auto strayed = attempt([&] {
      const std::optional<Entry> found = stat_if_any(service_, to);
      return found && found->type == EntryType::directory && !is_same_file(*found, source_) &&
             holds(service_, inside, source_);
    });
    if (strayed == false) return;
    // A directory has taken the name since it was found free.
    if (strayed && attempt([&] { PlainRename(service_, inside).run(from_, false); })) fail_taken();
    fail(ErrorCode::outcome_unknown, "it was moved, but perhaps to {}", inside);
  }

  [[noreturn]] void explain_refusal(const std::string& to) {
    if (!stat_if_any(service_, from_)) fail_missing();
    const auto parent = stat_if_any(service_, std::string(parent_path(to)));
    if (!parent || parent->type != EntryType::directory) fail_missing();
    was_overtaken_ = true;
    fail_taken();
  }

  Service& service_;
  const std::string from_;
  const Entry source_;
  bool was_overtaken_ = false;
};

}  // namespace

bool is_settled(const std::function<bool()>& happened) {
  Backoff moment(20ms, 500ms, 2s);
  const Result<bool> seen = attempt([&] {
    while (!happened()) {
      if (!moment.sleep()) return false;
    }
    return true;
  });
  return seen.value_or(false);
}

void remove(Service& service, const std::string& path, bool recursive) {
  if (path == "/") fail(ErrorCode::invalid_path, "the root cannot be removed");
  const Call call = Call{.method = "DELETE", .op = "DELETE", .path = path, .once = true}.with(
      "recursive", recursive ? "true" : "false");
  if (change(service, call, [&] { return !stat_if_any(service, path); })) return;
  const std::optional<Entry> left =
      service.settings.is_data_lake ? stat_if_any(service, path) : std::nullopt;
  if (!left) fail_missing();
  if (!recursive && left->type == EntryType::directory) {
    fail(ErrorCode::not_empty, "the directory is not empty");
  }
  fail(ErrorCode::io, "the server did not remove it");
}

void rename(Service& service, const std::string& from, const std::string& to,
            RenameOptions options) {
  if (has_rename_options(service)) return rename_exactly(service, from, to, options);
  PlainRename(service, from).run(to, options.overwrite);
}

}  // namespace howdah::webhdfs
