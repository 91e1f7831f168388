#include "ops/delete/removal.h"

#include <utility>

#include "base/give_up.h"
#include "base/workload.h"
#include "ops/walk/walker.h"
#include "store/batch_removal.h"

namespace howdah {
namespace {

DeleteResult done(Target& target, DeleteStatus status, std::string trash = {}) {
  return {.entry = std::move(target.entry),
          .status = status,
          .trash = std::move(trash),
          .digest = std::move(target.digest),
          .files = target.files};
}

DeleteResult not_done(Target& target, Error error) {
  if (error.code() == ErrorCode::cancelled) throw_cancelled();
  return unsuccessful(std::move(target.entry), std::move(error));
}

}  // namespace

std::string_view status_name(DeleteStatus status) {
  using enum DeleteStatus;
  // clang-format off
  switch (status) {
    case trashed:         return "trashed";
    case deleted:         return "deleted";
    case would_delete:    return "would-delete";
    case skipped:         return "skipped";
    case not_found:       return "not-found";
    case failed:          return "failed";
    case outcome_unknown: return "outcome-unknown";
  }
  // clang-format on
  std::unreachable();
}

DeleteResult skipped(Entry entry, std::string_view reason) {
  return {.entry = std::move(entry), .status = DeleteStatus::skipped, .reason = reason};
}

DeleteResult unsuccessful(Entry entry, Error error) {
  if (error.code() == ErrorCode::not_found) {
    return {.entry = std::move(entry), .status = DeleteStatus::not_found};
  }
  const bool unknown = error.code() == ErrorCode::outcome_unknown;
  return {.entry = std::move(entry),
          .status = unknown ? DeleteStatus::outcome_unknown : DeleteStatus::failed,
          .error = std::move(error)};
}

Future<DeleteResult> finished(DeleteResult result) {
  return Future<DeleteResult>(Result<DeleteResult>(std::move(result)));
}

Removal::Removal(Store& target_store, Trash store_trash, const DeleteOptions& options,
                 std::shared_ptr<FileBudget> file_budget)
    : store(&target_store),
      trash(std::move(store_trash)),
      globs(options.globs),
      age(options.date_from.empty() ? options.older_than : std::nullopt),
      dates(DatePattern::if_given(options.date_from)),
      date_age(options.older_than),
      keep_last(options.keep_last),
      searches_all(is_for_any_depth(options.globs)),
      recursive(options.recursive || options.contents),
      contents(options.contents),
      dry_run(options.dry_run),
      permanent(options.permanent),
      budget(std::move(file_budget)) {}

std::shared_ptr<const Removal> Removal::keeping_from(Timestamp time) const {
  const auto narrowed = std::make_shared<Removal>(*this);
  AgeFilter& filter = dates ? narrowed->date_age : narrowed->age;
  filter = filter.and_before(time);
  return narrowed;
}

bool Removal::is_undated(std::string_view path) const { return dates && !dates->end_of(path); }

bool Removal::is_spared_by_date(std::string_view path) const {
  return dates && !date_age.passes(dates->end_of(path).value_or(brand_new));
}

Result<std::optional<std::string>> Removal::trash_for(const std::string& path) const {
  return attempt([&] {
    store->require_movable(path);
    return permanent ? std::nullopt : trash.root_for(path);
  });
}

void Removal::admit(const Target& target) const {
  if (!target.trash_root) throw Error(target.trash_root.error());
  if (!budget) return;
  std::uint64_t left = budget->load();
  while (left >= target.files) {
    if (!budget->compare_exchange_weak(left, left - target.files)) continue;
    if (!dry_run) workload.files.advance(target.files);
    return;
  }
  fail(ErrorCode::limit,
       "{}: stays, because files have appeared that take the run past --max-files",
       target.entry.path);
}

Future<DeleteResult> Removal::start_file(Target target) const {
  target.files = 1;
  if (!age.passes(time_of(target.entry))) {
    return finished(skipped(std::move(target.entry), skip_reason::too_new));
  }
  if (!age.active() || target.entry.type != EntryType::file) return start(std::move(target));
  auto question = give_up_on_cancel(store->is_being_written(target.path));
  return question.chain([self = shared_from_this(), stop = current_stop_token(),
                         target = std::move(target)](Result<bool> open) mutable {
    if (!open) return finished(not_done(target, std::move(open).error()));
    if (*open) return finished(skipped(std::move(target.entry), skip_reason::too_new));
    const CancelScope scope(stop);
    return self->start(std::move(target));
  });
}

Future<DeleteResult> Removal::start(Target target) const {
  throw_if_cancelled();
  if (Result<void> admitted = attempt([&] { admit(target); }); !admitted) {
    return finished(not_done(target, std::move(admitted).error()));
  }
  if (dry_run) return finished(done(target, DeleteStatus::would_delete));
  if (const std::optional<std::string>& root = *target.trash_root) {
    auto call = trash.move(target.path, *root);
    return call.map([store = store, target = std::move(target)](Result<std::string> moved) mutable {
      return moved ? done(target, DeleteStatus::trashed, store->url(*moved))
                   : not_done(target, std::move(moved).error());
    });
  }
  auto call =
      remove_listed(*store, target.path, target.entry, target.entry.type == EntryType::directory);
  return call.map([target = std::move(target)](Result<void> removed) mutable {
    if (failed_with(removed, ErrorCode::changed) && target.entry.type == EntryType::file) {
      return skipped(std::move(target.entry), skip_reason::changed);
    }
    return removed ? done(target, DeleteStatus::deleted)
                   : not_done(target, std::move(removed).error());
  });
}

}  // namespace howdah
