#include "ops/delete/named_path.h"

#include <utility>

#include "base/json.h"

namespace howdah {
namespace {

/// A directory has no size of its own, and its time moves when it gains or loses a child.
bool differs(const Entry& entry, const Expected& expected) {
  const bool has_size = entry.type != EntryType::directory;
  return (expected.type && *expected.type != type_name(entry.type)) ||
         (expected.size && has_size && *expected.size != std::to_string(entry.size)) ||
         (expected.modified && expected.modified != entry.modified.transform(iso_time));
}

}  // namespace

NamedPath::NamedPath(const DeleteRequest& request)
    : path_(request.location.path),
      removal_(request.removal),
      expected_(request.expected),
      missing_ok_(request.missing_ok) {}

DeleteResult NamedPath::unreachable(const Error& error) const {
  if (error.code() == ErrorCode::cancelled) throw_cancelled();
  DeleteResult result = unsuccessful({.path = removal_->store->url(path_)}, error);
  if (result.status == DeleteStatus::not_found && !missing_ok_) result.error = error;
  return result;
}

DeleteResult NamedPath::refuse(const Entry& entry, std::string_view reason, ErrorCode code,
                               std::string_view cause) const {
  if (expected_) return skipped(entry, reason);
  return unsuccessful(entry, make_error(code, "{}: {}", entry.path, cause));
}

std::optional<DeleteResult> NamedPath::objection(const Entry& entry) const {
  const bool is_directory = entry.type == EntryType::directory;
  if (is_directory && !removal_->recursive) {
    return refuse(entry, skip_reason::directory, ErrorCode::is_a_directory,
                  "is a directory; use --recursive to delete it, --contents to empty it, or "
                  "--glob '*' for its files");
  }
  if (entry.type == EntryType::link && (removal_->contents || !removal_->globs.empty())) {
    return refuse(entry, skip_reason::link, ErrorCode::not_a_directory,
                  "is a link, which delete never follows; name the directory that it leads to");
  }
  if (removal_->contents) {
    return refuse(entry, skip_reason::unmatched, ErrorCode::not_a_directory,
                  "is a file; leave out --contents to delete it");
  }
  if (!removal_->globs.selects({entry.relative, path_})) {
    return skipped(entry, skip_reason::unmatched);
  }
  if (expected_ && differs(entry, *expected_)) return skipped(entry, skip_reason::changed);
  return objection_by_age(entry);
}

std::optional<DeleteResult> NamedPath::objection_by_age(const Entry& entry) const {
  if (removal_->dates && removal_->is_undated(path_)) {
    if (entry.type != EntryType::directory) return skipped(entry, skip_reason::undated);
    return refuse(entry, skip_reason::undated, ErrorCode::usage,
                  fmt::format("does not fit --date-from; for what it holds, add --glob '{}'",
                              removal_->dates->glob()));
  }
  // A file that is named with a glob is its only match, and so the newest.
  if (removal_->keep_last || removal_->is_spared_by_date(path_)) {
    return skipped(entry, skip_reason::too_new);
  }
  return std::nullopt;
}

Future<DeleteResult> NamedPath::start(Entry entry,
                                      Result<std::optional<std::string>> trash_root) const {
  if (entry.type != EntryType::directory) entry.relative = entry.name;
  if (auto result = objection(entry)) return finished(*std::move(result));
  Target target{.entry = std::move(entry), .path = path_, .trash_root = std::move(trash_root)};
  return target.entry.type == EntryType::directory ? removal_->start(std::move(target))
                                                   : removal_->start_file(std::move(target));
}

}  // namespace howdah
