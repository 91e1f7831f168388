#include "ops/extract/new_files.h"

#include "base/call_window.h"
#include "ops/state/finished.h"

namespace howdah {

std::vector<NewFile> take_new_files(Store& store, std::vector<table::TableFile> files,
                                    GivenFiles& given) {
  using Standing = GivenFiles::Standing;
  std::vector<NewFile> taken;
  const auto take = [&](table::TableFile& file, Result<std::optional<Entry>> finished) {
    const std::optional<Entry> entry = unwrap(std::move(finished));
    if (!entry) return;
    const GivenFiles::Verdict verdict = given.look_up(file.path, *entry);
    if (verdict.standing == Standing::given) return;
    if (verdict.standing == Standing::changed) {
      fail(ErrorCode::changed,
           "{}: it was altered after an earlier run read it; leave it out with --glob, or remove "
           "its line from the state file to read it all again",
           store.url(file.path));
    }
    given.add(file.path, *entry);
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
