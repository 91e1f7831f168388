#include "ops/table/commit_format.h"

#include <algorithm>
#include <charconv>

#include "base/path.h"
#include "base/random.h"
#include "base/time.h"

namespace howdah::table {
namespace {

constexpr std::string_view part_start = "part-";
constexpr std::string_view closed_suffix = ".closed";
constexpr std::string_view id_shape = "00000000T000000000-00000000";

}  // namespace

bool starts_with_id(std::string_view text) {
  return std::ranges::equal(text.substr(0, id_shape.size()), id_shape, [](char given, char shape) {
    return shape == '0' ? std::string_view("0123456789abcdef").contains(given) : given == shape;
  });
}

std::string work_path(std::string_view holder, std::string_view id) {
  return join_path(holder, fmt::format("{}{}", work_prefix, id));
}

std::string earliest_load_id(Timestamp time) {
  std::string id = iso_time(time);
  std::erase_if(id, [](char letter) { return std::string_view("-:.Z").contains(letter); });
  return id;
}

std::string new_load_id() {
  return earliest_load_id(current_time()) + '-' + random_name().substr(0, 8);
}

std::string part_prefix(std::string_view id) { return fmt::format("{}{}-", part_start, id); }

bool is_part_name(std::string_view name) {
  return name.starts_with(part_start) && starts_with_id(name.substr(part_start.size()));
}

std::string_view after_part_prefix(std::string_view name) {
  if (!is_part_name(name)) return {};
  return name.substr(std::min(name.size(), part_prefix(id_shape).size()));
}

bool belongs_to(std::string_view name, std::string_view id) {
  if (name.starts_with(mark_prefix)) return name.ends_with(id);
  return is_part_name(name) && name.substr(part_start.size()).starts_with(id);
}

std::string next_mark_name(std::string_view last, std::string_view id) {
  std::uint64_t number = 0;
  if (!last.empty())
    std::from_chars(last.data() + mark_prefix.size(), last.data() + last.size(), number);
  return fmt::format("{}{:010}-{}", mark_prefix, number + 1, id);
}

bool Unseen::hides(std::string_view name, std::optional<Timestamp> modified) const {
  if (std::ranges::any_of(loads, [&](const std::string& id) { return belongs_to(name, id); })) {
    return true;
  }
  if (replacer.empty() || belongs_to(name, replacer)) return false;
  // The outcome's time may be in whole seconds, and an earlier load must never stay in part. What
  // is later still was loaded into a subdirectory, or copied, after the replacer had died.
  constexpr std::chrono::seconds doubt{2};
  if (is_part_name(name) || name.starts_with(mark_prefix)) {
    return !modified || *modified <= replaced_until + doubt;
  }
  return modified && *modified <= replaced_until;
}

Transaction Transaction::in(std::string_view holder, bool closed) const {
  const std::string name = fmt::format("v{}.{}{}", version, id, closed ? closed_suffix : "");
  return {.version = version, .id = id, .path = join_path(holder, name)};
}

std::optional<Transaction> locking_transaction(Store& store, const std::string& directory) {
  const std::string lock = join_path(directory, lock_name);
  const std::vector<Listed> entries = list_if_any(store, lock);
  if (entries.empty()) return std::nullopt;
  const std::string& name = entries.front().name;
  const bool is_first = name.starts_with("v1.");
  const std::string_view rest = std::string_view(name).substr(name.find('.') + 1);
  if ((!is_first && !name.starts_with("v2.")) || !starts_with_id(rest)) {
    fail(ErrorCode::unsupported,
         "{}: a load in a format that this howdah does not know; upgrade it",
         store.url(join_path(lock, name)));
  }
  const Transaction found{.version = is_first ? 1U : 2U,
                          .id = std::string(rest.substr(0, id_shape.size()))};
  return found.in(lock, name.ends_with(closed_suffix));
}

std::optional<bool> has_committed(Store& store, const Transaction& transaction) {
  if (stat_if_any(store, transaction.marker())) return false;
  // A transaction never returns to a path, so if it is there now it was there a moment ago.
  if (stat_if_any(store, transaction.path)) return true;
  return std::nullopt;
}

Listed Listed::from(Entry entry) {
  return {.name = std::move(entry.name),
          .type = entry.type,
          .size = entry.size,
          .id = entry.id,
          .modified = entry.modified,
          .version = std::move(entry.version)};
}

Entry Listed::entry() const {
  return {
      .name = name, .type = type, .size = size, .modified = modified, .id = id, .version = version};
}

std::string last_mark_name(const std::vector<Listed>& entries) {
  std::string last;
  for (const Listed& entry : entries) {
    if (entry.name.starts_with(mark_prefix)) last = std::max(last, entry.name);
  }
  return last;
}

std::vector<Listed> list_all(Store& store, const std::string& directory) {
  std::vector<Listed> listed;
  for_each_entry(store, directory,
                 [&](Entry& entry) { listed.push_back(Listed::from(std::move(entry))); });
  return listed;
}

std::vector<Listed> list_if_any(Store& store, const std::string& directory) {
  auto listed = attempt([&] { return list_all(store, directory); });
  if (failed_with(listed, ErrorCode::not_found)) return {};
  return unwrap(std::move(listed));
}

std::string read_record(Store& store, const std::string& path) {
  constexpr std::uint64_t max_size = std::uint64_t{64} << 20;
  const std::unique_ptr<Reader> file = store.open(path);
  if (file->size() > max_size) {
    fail(ErrorCode::corrupt, "{}: is far larger than any that a load writes", store.url(path));
  }
  std::string text(file->size(), '\0');
  file->read(0, text);
  return text;
}

void write_record(Store& store, const std::string& path, std::string_view text, bool replace) {
  const std::unique_ptr<Writer> file = store.create(path, {.replace = replace});
  if (!text.empty()) file->write(text);
  file->commit();
}

}  // namespace howdah::table
