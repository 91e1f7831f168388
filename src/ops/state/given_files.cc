#include "ops/state/given_files.h"

#include <fcntl.h>

#include <cerrno>
#include <ranges>

#include "base/file_lock.h"
#include "base/message.h"
#include "base/number_in.h"
#include "base/own_file.h"
#include "base/time.h"
#include "ops/messages/input.h"
#include "store/local/local_store.h"
#include "store/staged_writer.h"

namespace howdah {
namespace {

constexpr int format_version = 1;
/// A file that comes back within this many days, from the trash for one, is still known.
constexpr std::int64_t days_to_remember = 90;

std::int64_t today() {
  return std::chrono::floor<std::chrono::days>(current_time()).time_since_epoch().count();
}

template <class Number>
Number required_number(const Message& line, std::string_view key) {
  const std::optional<Number> number = number_in<Number>(line.header(key).value_or(""));
  if (!number) fail(ErrorCode::bad_input, "\"{}\" is no number", key);
  return *number;
}

}  // namespace

GivenFiles::GivenFiles(const std::string& path, std::shared_ptr<Store> store, Use use)
    : path_(real_path(own_file(path))), store_(std::move(store)) {
  const Result<void> locked = attempt([&] {
    if (use == Use::update) lock_ = lock_file(path_, Duration(0));
  });
  if (failed_with(locked, ErrorCode::not_found)) {
    fail(ErrorCode::usage, "{}: the directory for this state file does not exist", path_);
  }
  unwrap(locked);
  read();
}

void GivenFiles::read() {
  const Descriptor file(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open() && errno == ENOENT) return;
  if (!file.is_open()) throw system_error(errno, path_);
  LineInput input(file.get());
  Message line;
  bool has_heading = false;
  const auto take_heading = [&] {
    if (const int version = required_number<int>(line, "howdah_state"); version != format_version) {
      fail(ErrorCode::unsupported, "{}: is in version {} of the format; upgrade howdah", path_,
           version);
    }
    if (const auto store = line.header("store"); store != store_->url("/")) {
      fail(ErrorCode::usage,
           "{}: is about {}, not {}; use a state file for each, or if they are the same, change "
           "its first line",
           path_, store.value_or("no store"), store_->url("/"));
    }
    witness_ = line.header("witness").value_or("");
  };
  const auto take_record = [&] {
    Record record{.path = std::string(line.header("path").value_or("")),
                  .id = required_number<std::uint64_t>(line, "id"),
                  .size = required_number<std::uint64_t>(line, "size"),
                  .modified = required_number<std::int64_t>(line, "modified"),
                  .version = std::string(line.header("version").value_or("")),
                  .sample = std::string(line.header("sample").value_or("")),
                  .seen = required_number<std::int64_t>(line, "seen")};
    if (line.header("in_doubt")) {
      added_.push_back(std::move(record));
    } else {
      std::string key = key_of(record);
      records_.emplace(std::move(key), std::move(record));
    }
  };
  while (!input.ended()) {
    const std::optional<std::string_view> text = input.next();
    if (!text) {
      input.fill();
    } else if (text->find_first_not_of(" \r\n") != std::string_view::npos) {
      const Result<void> taken = attempt([&] {
        line.parse(*text, "");
        std::exchange(has_heading, true) ? take_record() : take_heading();
      });
      if (failed_with(taken, ErrorCode::bad_input)) {
        fail(ErrorCode::usage, "{}, line {}: this is no state file, or it is damaged: {}", path_,
             input.line_number(), taken.error().message());
      }
      unwrap(taken);
    }
  }
}

GivenFiles::Record GivenFiles::record_of(const std::string& path, const Entry& file) {
  return {.path = path,
          .id = file.id,
          .size = file.size,
          .modified = file.modified.value_or(Timestamp()).time_since_epoch().count(),
          .version = file.version,
          .seen = today()};
}

std::string GivenFiles::key_of(const Record& record) {
  return record.id != 0 ? std::to_string(record.id) : record.path;
}

bool GivenFiles::still_exists(const Record& record) {
  const Result<Entry> entry = store_->stat(record.path).result();
  return !failed_with(entry, ErrorCode::not_found) && unwrap(entry).id == record.id;
}

GivenFiles::Record* GivenFiles::find(const Record& file) {
  const auto [first, last] = records_.equal_range(key_of(file));
  auto records = std::ranges::subrange(first, last) | std::views::values;
  for (Record& record : records) {
    if (record.path == file.path) return &record;
  }
  for (Record& record : records) {
    const bool looks_alike = record.size == file.size && record.modified == file.modified;
    if (looks_alike || !still_exists(record)) return &record;
  }
  return nullptr;
}

GivenFiles::Verdict GivenFiles::look_up(const std::string& path, const Entry& file) {
  if (!witness_.empty()) {
    fail(ErrorCode::usage, "{}: an export that used it was cut short; run that export again first",
         path_);
  }
  const Record now = record_of(path, file);
  Record* const known = find(now);
  if (known == nullptr) return {};
  known->path = path;
  known->seen = now.seen;
  const bool is_same =
      now.size == known->size &&
      (now.version.empty() ? now.modified == known->modified : now.version == known->version);
  // Without an id, only its content can show that it is still the same file.
  const bool can_tell = now.id != 0 || !known->sample.empty() || known->size == 0;
  const bool has_grown = can_tell && now.size > known->size;
  const Standing differs = has_grown ? Standing::grown : Standing::changed;
  return {.standing = is_same ? Standing::given : differs,
          .given_size = known->size,
          .sample = known->sample};
}

void GivenFiles::add(const std::string& path, const Entry& file, std::string sample) {
  added_.emplace_back(record_of(path, file)).sample = std::move(sample);
}

bool GivenFiles::take_back(const std::set<std::string>& urls) {
  std::set<std::string> left = urls;
  std::erase_if(added_, [&](const Record& record) {
    const std::string url = store_->url(record.path);
    left.erase(url);
    return urls.contains(url);
  });
  return left.empty();
}

void GivenFiles::take_additions() {
  for (Record& record : std::exchange(added_, {})) {
    std::string key = key_of(record);
    const auto [first, last] = records_.equal_range(key);
    const auto known =
        std::find_if(first, last, [&](const auto& old) { return old.second.path == record.path; });
    if (known != last) records_.erase(known);
    records_.emplace(std::move(key), std::move(record));
  }
}

void GivenFiles::forget_the_long_gone() {
  const std::int64_t now = today();
  for (auto next = records_.begin(); next != records_.end();) {
    Record& record = next->second;
    // It may only be outside what the recent runs looked at. If that cannot be told, it is kept.
    if (record.seen < now - days_to_remember) {
      if (!attempt([&] { return still_exists(record); }).value_or(true)) {
        next = records_.erase(next);
        continue;
      }
      record.seen = now;
    }
    ++next;
  }
}

void GivenFiles::save() {
  // What has been given must be noted, also when the run is being cancelled.
  const CleanupScope cleanup;
  take_additions();
  forget_the_long_gone();
  witness_.clear();
  write("");
}

void GivenFiles::save_in_doubt(const std::string& witness) { write(witness_ = witness); }

void GivenFiles::settle(const std::function<bool(const std::string&)>& committed) {
  if (witness_.empty()) return;
  if (!committed(witness_)) added_.clear();
  save();
}

void GivenFiles::write(const std::string& witness) {
  if (!lock_.is_open()) fail(ErrorCode::permission_denied, "{}: this run may not change it", path_);
  const auto local = make_local_store();
  const auto file = create_staged(*local, path_, {.replace = true});
  std::string line;
  JsonWriter json(line);
  json.begin_object().field("howdah_state", format_version).field("store", store_->url("/"));
  if (!witness.empty()) json.field("witness", witness);
  json.end_object().end_line();
  const auto put = [&](const Record& record, bool in_doubt) {
    json.begin_object()
        .field("path", record.path)
        .field("id", record.id)
        .field("size", record.size)
        .field("modified", record.modified)
        .field("seen", record.seen);
    if (!record.version.empty()) json.field("version", record.version);
    if (!record.sample.empty()) json.field("sample", record.sample);
    if (in_doubt) json.field("in_doubt", true);
    json.end_object().end_line();
    file->write(line);
    line.clear();
  };
  for (const Record& record : records_ | std::views::values) put(record, false);
  for (const Record& record : added_) put(record, true);
  file->write(line);
  file->commit();
}

}  // namespace howdah
