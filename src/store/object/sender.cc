#include "store/object/sender.h"

#include <algorithm>
#include <utility>

#include "base/random.h"
#include "base/text.h"

namespace howdah::object {
namespace {

constexpr std::size_t parts_at_once = 4;
constexpr std::size_t stamp_length = 16;
constexpr std::size_t stamps_kept = 15;

/// The size is not known beforehand and the number of parts is limited, so they grow.
std::size_t part_bytes(std::size_t index) {
  if (index < 1000) return 8 * mebibyte;
  if (index < 2000) return 16 * mebibyte;
  if (index < 3000) return 32 * mebibyte;
  return index < 4000 ? 64 * mebibyte : 128 * mebibyte;
}

}  // namespace

std::string new_stamp(std::string_view earlier) {
  const bool is_ours = earlier.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  return random_name().append(earlier.substr(0, is_ours ? stamps_kept * stamp_length : 0));
}

std::string_view own_part(std::string_view stamp) { return stamp.substr(0, stamp_length); }

bool lists_all_since(std::string_view later, std::string_view earlier) {
  if (later.empty() || later == earlier) return false;
  return earlier.empty() ? later.size() <= stamps_kept * stamp_length
                         : later.contains(own_part(earlier));
}

bool Gathered::make_room(std::size_t bytes) {
  if (bytes <= recent_.capacity()) return true;
  const std::size_t capacity = std::max(bytes, 2 * recent_.capacity());
  Allowance::Share share = allowances().gathering.try_take(capacity);
  if (!share) return false;
  recent_.reserve(capacity);
  share_ = std::move(share);
  return true;
}

void Gathered::expect(std::size_t bytes) { make_room(bytes); }

void Gathered::append(std::string_view bytes) {
  if (spooled_.size() == 0 && make_room(recent_.size() + bytes.size())) {
    recent_ += bytes;
    return;
  }
  spooled_.append(recent_);
  std::string().swap(recent_);
  share_ = nullptr;
  spooled_.append(bytes);
}

void Gathered::read(const ByteSink& sink) const {
  spooled_.read(0, spooled_.size(), sink);
  if (!recent_.empty()) sink(recent_);
}

std::string Gathered::take() {
  Gathered old = std::exchange(*this, {});
  if (old.spooled_.size() == 0) return std::move(old.recent_);
  std::string all;
  all.reserve(old.size());
  old.read([&](std::string_view bytes) { all += bytes; });
  return all;
}

Sender::Sender(Session& session, std::string key, WriteOptions options,
               std::unique_ptr<Upload> upload)
    : session_(&session),
      key_(std::move(key)),
      options_(std::move(options)),
      upload_(std::move(upload)) {}

Sender::~Sender() {
  if (!process_.is_current()) {
    // NOLINTBEGIN(*-unused-return-value): their threads and connections are the parent's.
    std::ignore = pool_.release();
    std::ignore = upload_.release();
    // NOLINTEND(*-unused-return-value)
    return;
  }
  pool_.reset();
  if (!upload_) return;
  // The error that led here is the one to report.
  std::ignore = attempt([&] {
    const CleanupScope cleanup(change_grace);
    return session_->repeat(key_, [&] { return upload_->abort(); });
  });
}

void Sender::write(std::string_view bytes) {
  while (!bytes.empty()) {
    if (gathered_.size() == part_bytes(parts_)) {
      send_part(false);
      gathered_.expect(part_bytes(parts_));
    }
    const std::string_view piece = bytes.substr(0, part_bytes(parts_) - gathered_.size());
    gathered_.append(piece);
    bytes.remove_prefix(piece.size());
  }
}

void Sender::send_part(bool last) {
  Bucket& bucket = session_->bucket();
  if (parts_ >= bucket.traits().max_parts) {
    throw session_->error(ErrorCode::limit, key_,
                          fmt::format("an object can have at most {} here", human_size(sent_)));
  }
  if (!upload_) {
    upload_ = unwrap(session_->repeat(key_, [&] {
      // Only with the answer can it be aborted.
      const CleanupScope until_answered(change_grace);
      return bucket.start_upload(key_, options_);
    }));
  }
  if (!pool_) pool_ = make_lasting_pool(parts_at_once);
  wait_for_parts(parts_at_once - 1);
  Allowance::Share share = allowances().sending.take(gathered_.size());
  const Part part{.index = parts_++, .offset = sent_, .last = last};
  sent_ += gathered_.size();
  in_flight_.push_back(
      pool_->submit([this, part, share = std::move(share), bytes = gathered_.take()] {
        Part filled = part;
        filled.bytes = bytes;
        unwrap(session_->repeat(key_, [&] { return upload_->put_part(filled); }));
      }));
}

void Sender::wait_for_parts(std::size_t left) {
  while (!in_flight_.empty() && (in_flight_.size() > left || in_flight_.front().ready())) {
    Result<void> sent = in_flight_.front().result();
    in_flight_.pop_front();
    if (failed_with(sent, ErrorCode::not_found)) {
      throw session_->error(ErrorCode::changed, key_, "its upload was aborted from elsewhere");
    }
    unwrap(std::move(sent));
  }
}

Written Sender::finish() {
  const std::string_view stamp = own_part(options_.stamp);
  if (!upload_) {
    const Allowance::Share share = allowances().sending.take(gathered_.size());
    const std::string bytes = gathered_.take();
    return session_->write(key_, stamp,
                           [&] { return session_->bucket().put(key_, bytes, options_); });
  }
  if (gathered_.size() > 0) send_part(true);
  wait_for_parts(0);
  Written written = session_->write(key_, stamp, [&] { return upload_->complete(); });
  // One whose reply was lost may not have freed its parts, so it is still aborted.
  if (written.version && !written.found) upload_.reset();
  return written;
}

}  // namespace howdah::object
