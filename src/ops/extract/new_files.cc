#include "ops/extract/new_files.h"

#include <algorithm>

#include "base/call_window.h"
#include "base/fnv.h"
#include "ops/state/finished.h"
#include "store/local/local_store.h"

namespace howdah {
namespace {

/// A digest of both ends of the first `size` bytes of a local file, and else nothing. Such a file
/// keeps its identity when it is written anew, so being larger does not show that it has grown.
std::string sample_of(Store& store, const std::string& path, std::uint64_t size) {
  constexpr std::uint64_t end_size = 4096;
  const std::optional<Location> mounted = store.mounted_at(path);
  if (size == 0 || !is_local(mounted ? *mounted->store : store)) return {};
  const std::unique_ptr<Reader> file = store.open(path);
  if (file->size() < size) {
    fail(ErrorCode::changed, "{}: was cut short while being read", store.url(path));
  }
  std::string ends;
  const std::uint64_t length = std::min(size, end_size);
  for (const std::uint64_t offset : {std::uint64_t{0}, size - length})
    file->stream(offset, length, [&](std::string_view bytes) { ends += bytes; });
  return fmt::format("{:016x}", fnv1a(ends));
}

}  // namespace

std::vector<NewFile> take_new_files(Store& store, std::vector<table::TableFile> files,
                                    GivenFiles& given) {
  using Standing = GivenFiles::Standing;
  std::vector<NewFile> taken;
  const auto take = [&](table::TableFile& file, Result<std::optional<Entry>> finished) {
    const std::optional<Entry> entry = unwrap(std::move(finished));
    if (!entry) return;
    const GivenFiles::Verdict verdict = given.look_up(file.path, *entry);
    if (verdict.standing == Standing::given) return;
    if (verdict.standing == Standing::changed ||
        (!verdict.sample.empty() &&
         verdict.sample != sample_of(store, file.path, verdict.given_size))) {
      fail(ErrorCode::changed,
           "{}: it was altered after an earlier run read it; leave it out with --glob, or remove "
           "its line from the state file to read it all again",
           store.url(file.path));
    }
    given.add(file.path, *entry, sample_of(store, file.path, entry->size));
    file.listed = table::Listed::from(*entry);
    taken.push_back({.file = std::move(file), .given_size = verdict.given_size});
  };
  CallWindow<table::TableFile, std::optional<Entry>> asking(
      store.capabilities().metadata_concurrency, take);
  for (table::TableFile& file : files) {
    const bool is_link = file.listed.type == EntryType::link;
    const Entry listed =
        is_link ? store.stat(store.follow_link(file.path)).get() : file.listed.entry();
    if (given.look_up(file.path, listed).standing == Standing::given) continue;
    Future<std::optional<Entry>> finished = finished_file(store, file.path, listed);
    asking.add(std::move(file), std::move(finished));
  }
  asking.drain();
  return taken;
}

}  // namespace howdah
