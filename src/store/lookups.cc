#include "store/lookups.h"

#include <utility>

namespace howdah {

std::optional<Entry> entry_if_any(Result<Entry> answer) {
  if (failed_with(answer, ErrorCode::not_found)) return std::nullopt;
  return unwrap(std::move(answer));
}

std::optional<Entry> stat_if_any(Store& store, const std::string& path) {
  return entry_if_any(store.stat(path).result());
}

void for_each_entry(Store& store, const std::string& directory,
                    const std::function<void(Entry&)>& take) {
  for (Future<Page> next = store.list(directory); next.valid();) {
    Page page = next.get();
    if (page.next) next = page.next();
    for (Entry& entry : page.entries) take(entry);
  }
}

}  // namespace howdah
