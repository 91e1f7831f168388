#include "ops/copy/overlap.h"

#include "base/file_lock.h"
#include "base/path.h"
#include "base/random.h"
#include "store/staged_writer.h"

namespace howdah {
namespace {

bool is_local(const Location& at) { return at.store->url("/").starts_with("file:"); }

Location real(const Location& at) {
  Location found = at.store->mounted_at(at.path).value_or(at);
  if (is_local(found)) found.path = real_path(found.path);
  return found;
}

bool paths_overlap(const Location& one, const Location& other) {
  return is_within(one.path, other.path) || is_within(other.path, one.path);
}

[[noreturn]] void refuse(const Location& source, const Location& destination) {
  fail(ErrorCode::usage, "{} and {} overlap; copy to a place outside the source", source.url(),
       destination.url());
}

}  // namespace

void refuse_overlap(const Location& source, const Location& destination) {
  const Location from = real(source);
  const Location to = real(destination);
  const bool same_store = from.store == to.store || (is_local(from) && is_local(to));
  if ((same_store && paths_overlap(from, to)) ||
      (source.store == destination.store && paths_overlap(source, destination))) {
    refuse(source, destination);
  }
}

void refuse_hidden_overlap(const Location& source, const Location& destination,
                           const Location& directory) {
  const Location from = real(source);
  const Location to = real(destination);
  if (is_local(from) || is_local(to) || !paths_overlap(from, to)) return;
  const std::string probe =
      join_path(real(directory).path, fmt::format(".howdah-{}{}", random_name(), staging_suffix));
  from.store->require(Freshness::always);
  to.store->create(probe, {})->commit();
  const CleanupScope cleanup;
  const Result<Entry> seen = from.store->stat(probe).result();
  to.store->remove(probe, false).get();
  if (seen) refuse(source, destination);
  // Where the source's identity may not look, it cannot read the destination's files either.
  if (!failed_with(seen, ErrorCode::not_found) && !failed_with(seen, ErrorCode::permission_denied))
    unwrap(seen);
}

}  // namespace howdah
