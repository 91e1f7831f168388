#include "store/webhdfs/outgoing_file.h"

#include "store/webhdfs/changes.h"

namespace howdah::webhdfs {
namespace {

/// A request up to this size can be sent again, and checked after a lost reply.
constexpr std::size_t held_bytes = std::size_t{1} << 20U;
constexpr std::size_t data_lake_request = 4 * held_bytes;
constexpr std::size_t smallest_chunk = std::size_t{64} << 10U;

bool favours_group(std::uint16_t mode) { return ((mode >> 3U) & 07U) != (mode & 07U); }

}  // namespace

OutgoingFile::OutgoingFile(Service& service, std::string path, CreateOptions options)
    : service_(service),
      path_(std::move(path)),
      options_(options),
      capacity_(service.settings.is_data_lake ? data_lake_request : held_bytes) {}

void OutgoingFile::create() {
  is_new_ = true;
  // Nobody competes for a temporary name, but its maker may look at which group it got.
  if (!options_.temporary || favours_group(options_.permissions)) claim();
  is_new_ = !(options_.appendable && file_);
}

void OutgoingFile::open_to_append() {
  std::optional<Entry> entry = stat_if_any(service_, path_);
  if (!entry) {
    const Result<void> made = attempt([&] { create_with(service_, path_, options_, {}); });
    if (made) return pin();
    entry = stat_if_any(service_, path_);  // Another writer's, or ours after a lost reply.
    if (!entry) unwrap(made);
  }
  if (entry->type == EntryType::directory) fail(ErrorCode::is_a_directory, "is a directory");
  file_.emplace(service_, path_, *std::move(entry));
  // So that what keeps an append from starting is known before any byte is in doubt.
  append_to(service_, *file_, {});
}

void OutgoingFile::claim() {
  holds_name_ = options_.temporary;
  create_with(service_, path_, options_, {});
  holds_name_ = true;
  pin();
}

void OutgoingFile::pin() {
  file_.emplace(service_, path_, stat(service_, path_));
  holds_name_ = false;
}

void OutgoingFile::release_claim() {
  if (!file_) return;
  if (file_->now(service_, false).size != 0) {
    file_.reset();
    fail(ErrorCode::changed, "another writer has appended to it");
  }
  remove(service_, file_->path(), false);
  file_.reset();
}

void OutgoingFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() <= (stream_ ? smallest_chunk : capacity_)) {
    buffer_ += bytes;
  } else if (service_.settings.is_data_lake) {
    if (!buffer_.empty()) flush();
    for (; bytes.size() > capacity_; bytes.remove_prefix(capacity_)) {
      buffer_ = bytes.substr(0, capacity_);
      flush();
    }
    buffer_ = bytes;
  } else {
    if (!stream_) {
      if (buffer_.empty()) return start_stream(bytes);
      start_stream(std::exchange(buffer_, {}));
    }
    drain();
    stream_->write(bytes);
  }
}

/// An empty request goes first, since it can wait its turn and be sent again.
void OutgoingFile::start_stream(std::string_view first) {
  route_ = {};
  if (!is_new_) {
    append_to(service_, *file_, {});
  } else if (!file_) {
    claim();
  }
  const Call call =
      is_new_ ? create_call(service_, path_, options_) : append_call(service_, *file_);
  if (is_new_) release_claim();
  while (true) {
    // If the DataNode cannot be reached, none of `first` has left, and another is tried.
    const Result<void> started = attempt([&] {
      stream_.emplace(service_, call, route_, std::nullopt);
      stream_->write(first);
    });
    if (started) break;
    stream_.reset();
    holds_name_ = is_new_ && !added_nothing(started.error());
    if (!service_.try_again(route_, started.error())) unwrap(started);
  }
  holds_name_ = std::exchange(is_new_, false);
}

void OutgoingFile::drain() {
  if (!buffer_.empty()) stream_->write(buffer_);
  buffer_.clear();
}

void OutgoingFile::send(std::string_view bytes) {
  if (!is_new_) return append_to(service_, *file_, bytes);
  release_claim();
  const Result<void> made = attempt([&] { create_with(service_, path_, options_, bytes); });
  holds_name_ = made || options_.temporary || !added_nothing(made.error());
  unwrap(made);
  is_new_ = false;
}

void OutgoingFile::flush() {
  commit();
  if (!file_) pin();
}

void OutgoingFile::commit() {
  if (stream_) {
    drain();
    Upload last = *std::exchange(stream_, std::nullopt);
    last.finish();
  } else if (!buffer_.empty() || !file_) {
    send(buffer_);
    buffer_.clear();
  } else {
    file_->now(service_, true);
  }
}

void OutgoingFile::discard(std::optional<ErrorCode> failure) {
  // Ending the request in order keeps the server from making the file after it has been removed.
  if (stream_ && failure.value_or(ErrorCode::cancelled) == ErrorCode::cancelled) {
    if (const auto ended = attempt([&] { stream_->finish(); }); !ended) {
      failure = ended.error().code();
    }
  }
  stream_.reset();
  // After these, whatever has the name is another's.
  if (failure == ErrorCode::not_found || failure == ErrorCode::changed ||
      failure == ErrorCode::already_exists) {
    return;
  }
  if (file_) {
    file_->now(service_, true);
    remove(service_, file_->path(), false);
  } else if (holds_name_) {
    remove(service_, path_, false);
  }
}

}  // namespace howdah::webhdfs
