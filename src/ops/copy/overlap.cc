#include "ops/copy/overlap.h"

#include "base/file_lock.h"
#include "base/path.h"
#include "base/random.h"
#include "base/text.h"
#include "store/local/local_store.h"
#include "store/staged_writer.h"

namespace howdah {
namespace {

Location real(const Location& at) {
  Location found = at.store->mounted_at(at.path).value_or(at);
  if (is_local(*found.store)) found.path = real_path(found.path);
  return found;
}

bool paths_overlap(const Location& one, const Location& other) {
  return is_within(one.path, other.path) || is_within(other.path, one.path);
}

/// Whether a file that is made in `to` shows in `from`.
bool is_one_directory(const Location& from, const Location& to) {
  const std::string probe = fmt::format(".howdah-{}{}", random_name(), staging_suffix);
  from.store->require(Freshness::always);
  to.store->create(join_path(to.path, probe), {})->commit();
  const CleanupScope cleanup;
  const Result<Entry> seen = from.store->stat(join_path(from.path, probe)).result();
  to.store->remove(join_path(to.path, probe), false).get();
  // Where the source's identity may not look, it cannot read the destination's files either.
  if (!failed_with(seen, ErrorCode::not_found) && !failed_with(seen, ErrorCode::permission_denied))
    unwrap(seen);
  return seen.has_value();
}

[[noreturn]] void refuse(const Location& source, const Location& destination) {
  fail(ErrorCode::usage, "{} and {} overlap; choose a place outside the source", source.url(),
       destination.url());
}

}  // namespace

void refuse_overlap(const Location& source, const Location& destination) {
  const Location from = real(source);
  const Location to = real(destination);
  const bool same_store = from.store == to.store || (is_local(*from.store) && is_local(*to.store));
  if ((same_store && paths_overlap(from, to)) ||
      (source.store == destination.store && paths_overlap(source, destination))) {
    refuse(source, destination);
  }
}

void refuse_hidden_overlap(const Location& source, const Location& destination,
                           const Location& directory) {
  const Location from = real(source);
  const Location to = real(destination);
  if (is_local(*from.store) || is_local(*to.store) || !paths_overlap(from, to)) return;
  const std::string path = real(directory).path;
  if (is_one_directory({.store = from.store, .path = path}, {.store = to.store, .path = path}))
    refuse(source, destination);
}

void refuse_same_file(const Location& source, const Location& target) {
  const Location from = real(source);
  const Location to = real(target);
  const auto parent = [](const Location& file) {
    return Location{.store = file.store, .path = std::string(parent_path(file.path))};
  };
  // Some file systems take no notice of letter case.
  if (to_lower(base_name(from.path)) == to_lower(base_name(to.path)) &&
      is_one_directory(parent(from), parent(to))) {
    refuse(source, target);
  }
}

}  // namespace howdah
