#include "ops/copy/target_directory.h"

#include "base/fnv.h"
#include "base/path.h"
#include "store/attributes.h"
#include "store/facet.h"
#include "store/lookups.h"
#include "store/staged_writer.h"

namespace howdah {

Present Present::of(const Entry& entry) {
  // An object's time is not equally exact in all answers.
  const Timestamp time = entry.version.empty() ? entry.modified.value_or(Timestamp()) : Timestamp();
  return {.type = entry.type,
          .size = entry.size,
          .modified = entry.modified,
          .version = fnv1a(fmt::format("{} {} {} {}", entry.id, entry.size,
                                       time.time_since_epoch().count(), entry.version))};
}

// NOLINTBEGIN(misc-no-recursion): as deep as the tree.

const TargetDirectory::Entries& TargetDirectory::entries() {
  const std::scoped_lock lock(mutex_);
  if (!listed_) listed_ = attempt([this] { list(); });
  unwrap(*listed_);
  return entries_;
}

void TargetDirectory::list() {
  if (parent_) {
    const Entries& siblings = parent_->entries();
    const auto found = siblings.find(base_name(location_.path));
    if (found == siblings.end()) return;
    if (found->second.type != EntryType::directory) {
      fail(ErrorCode::not_a_directory, "{}: is no directory, but its source is; delete it first",
           location_.url());
    }
  }
  const Result<void> listed = attempt([&] {
    for_each_entry(*location_.store, location_.path, [&](const Entry& entry) {
      entries_.emplace_hint(entries_.end(), entry.name, Present::of(entry));
    });
  });
  if (failed_with(listed, ErrorCode::not_found)) return entries_.clear();
  unwrap(listed);
  existed_ = true;
}

void TargetDirectory::make() {
  entries();
  const std::scoped_lock lock(mutex_);
  if (!made_) made_ = attempt([this] { create(); });
  unwrap(*made_);
}

void TargetDirectory::create() {
  if (existed_) return;
  Store& store = *location_.store;
  constexpr std::uint16_t open_to_all = 0777;
  constexpr std::uint16_t for_the_owner = 0700;
  if (store.capabilities().real_directories) {
    parent_ ? parent_->make()
            : store.make_directories(std::string(parent_path(location_.path)), open_to_all).get();
  }
  const std::uint16_t mode =
      (source_.permissions.value_or(open_to_all) & open_to_all) | for_the_owner;
  store.make_directories(location_.path, mode).get();
  const auto attributes = find_facet<Attributes>(location_);
  if (!attributes || mode == whatever_the_group(mode)) return;
  const Entry made = store.stat(location_.path).get();
  if ((made.group == source_.group && !source_.has_acl) || !made.permissions) return;
  const auto narrowed =
      static_cast<std::uint16_t>(*made.permissions & (whatever_the_group(mode) | ~open_to_all));
  if (narrowed != made.permissions) (*attributes)->set_mode(attributes->path, narrowed).get();
}

// NOLINTEND(misc-no-recursion)

std::vector<std::string> TargetDirectory::leftovers_of(std::string_view name) {
  const std::string prefix = staging_prefix(name);
  std::vector<std::string> names;
  const Entries& all = entries();
  for (auto next = all.lower_bound(prefix); next != all.end() && next->first.starts_with(prefix);
       ++next) {
    // What follows the prefix is a random name, and perhaps the number of a part.
    constexpr std::size_t random_length = 16;
    const std::string_view rest = std::string_view(next->first).substr(prefix.size());
    if (rest.ends_with(staging_suffix) &&
        rest.find_first_not_of("0123456789abcdef") == random_length && rest[random_length] == '.') {
      names.push_back(next->first);
    }
  }
  return names;
}

}  // namespace howdah
