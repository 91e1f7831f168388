#include "store/viewfs/merged_listing.h"

#include <algorithm>

#include "store/viewfs/mount_table.h"

namespace howdah {
namespace {

using Entries = std::vector<Entry>;

template <class T>
bool is_absent(const Result<T>& result) {
  return failed_with(result, ErrorCode::not_found) ||
         failed_with(result, ErrorCode::not_a_directory);
}

Future<Entries> gather(std::vector<FixedEntry> fixed) {
  Future<Entries> all{Result<Entries>()};
  for (FixedEntry& next : fixed) {
    all = all.chain([next = std::move(next)](Result<Entries> so_far) mutable {
      return next.entry.map([entries = unwrap(std::move(so_far)),
                             name = std::move(next.name)](Result<Entry> entry) mutable {
        if (failed_with(entry, ErrorCode::cancelled)) throw_cancelled();
        entries.push_back(std::move(entry).value_or(virtual_directory()));
        entries.back().name = std::move(name);
        entries.back().path.clear();
        return std::move(entries);
      });
    });
  }
  return all;
}

/// Earlier pages have taken the first `placed` of `fixed`.
Page merge_page(Page page, const std::shared_ptr<const Entries>& fixed, std::size_t placed) {
  const std::string last = page.entries.empty() ? "" : page.entries.back().name;
  std::erase_if(page.entries, [&](const Entry& entry) {
    return std::ranges::binary_search(*fixed, entry.name, is_listed_before, &Entry::name);
  });
  for (; placed < fixed->size(); ++placed) {
    const Entry& entry = (*fixed)[placed];
    if (page.next && (last.empty() || is_listed_before(last, entry.name))) break;
    const auto follows = [&](const Entry& other) {
      return is_listed_before(entry.name, other.name);
    };
    page.entries.insert(std::ranges::find_if(page.entries, follows), entry);
  }
  if (!page.next) return page;
  page.next = [next = std::move(page.next), fixed, placed] {
    return next().map([fixed, placed](Result<Page> later) {
      return merge_page(unwrap(std::move(later)), fixed, placed);
    });
  };
  return page;
}

}  // namespace

Entry virtual_directory() { return {.type = EntryType::directory, .permissions = 0555}; }

bool is_no_directory(const Result<Entry>& entry) {
  return entry ? entry->type != EntryType::directory : is_absent(entry);
}

Future<Page> merge_listing(Future<Page> own, std::vector<FixedEntry> fixed) {
  return gather(std::move(fixed)).chain([own = std::move(own)](Result<Entries> entries) mutable {
    auto shared = std::make_shared<const Entries>(unwrap(std::move(entries)));
    return own.map([shared = std::move(shared)](Result<Page> page) {
      return merge_page(is_absent(page) ? Page() : unwrap(std::move(page)), shared, 0);
    });
  });
}

}  // namespace howdah
