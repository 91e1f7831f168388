#include "ops/copy/source_file.h"

#include <utility>

namespace howdah {
namespace {

bool is_same_version(const Entry& a, const Entry& b) {
  return a.id == b.id && a.size == b.size &&
         (a.version.empty() ? a.modified == b.modified : a.version == b.version);
}

}  // namespace

SourceFile::SourceFile(Location location) : location_(std::move(location)) {
  Store& store = *location_.store;
  Future<Entry> stat = store.stat(location_.path);
  Result<std::unique_ptr<Reader>> opened = attempt([&] { return store.open(location_.path); });
  entry_ = stat.get();
  if (entry_.type == EntryType::link) {
    location_.path = store.follow_link(location_.path);
    entry_ = store.stat(location_.path).get();
  }
  reader_ = unwrap(std::move(opened));
}

SourceFile::SourceFile(Location location, Entry entry)
    : location_(std::move(location)),
      entry_(std::move(entry)),
      reader_(location_.store->open_listed(location_.path, entry_)) {}

std::uint16_t SourceFile::permissions() const { return entry_.permissions.value_or(0666) & 0777U; }

bool SourceFile::is_at(const Location& other) const {
  const auto real = [](const Location& at) { return at.store->mounted_at(at.path).value_or(at); };
  const Location here = real(location_);
  const Location there = real(other);
  const bool same_store = there.store == here.store;
  // Two stores may be one cluster, by its address and by a saved connection.
  if (same_store == (there.path == here.path)) return same_store;
  const Result<Entry> entry = other.store->stat(other.store->follow_link(other.path)).result();
  return entry && entry->id != 0 && is_same_version(*entry, entry_);
}

void SourceFile::check_unchanged() const {
  Store& store = *location_.store;
  // A file that was closed, and was read in one piece, is exactly what it was when it was opened. A
  // change since then might as well have come after the copy, so the round trip is saved.
  const bool is_closed =
      !entry_.version.empty() || (store.capabilities().knows_open_files && !reader_->may_grow());
  if (is_closed && entry_.size == size() && size() <= one_piece) return;
  Result<Entry> now = store.stat(location_.path).result();
  bool same =
      !failed_with(now, ErrorCode::not_found) && is_same_version(unwrap(std::move(now)), entry_);
  // While a file is being written its entry lags behind, and only opening it gives its length.
  if (same && (reader_->may_grow() || entry_.size != size())) {
    same = store.open(location_.path)->size() == size();
  }
  if (!same) {
    fail(ErrorCode::changed, "{}: changed while it was being copied; copy it once it is finished",
         location_.url());
  }
}

}  // namespace howdah
