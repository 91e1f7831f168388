#include "rows/sequence/records.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <deque>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace howdah::rows::sequence {
namespace {

constexpr std::size_t group_size = std::size_t{256} << 10;
constexpr std::size_t length_size = sizeof(std::uint32_t);

std::size_t length_at(std::string_view bytes, std::size_t offset) {
  return hadoop::load_big_endian<std::uint32_t>(&bytes[offset]);
}

/// Gives `bytes` once, and their memory back to the system as it goes, so that a long row is not
/// held both compressed and whole.
std::unique_ptr<Source> drain(std::string_view bytes) {
  constexpr std::uintptr_t step = std::uintptr_t{1} << 20;
  const std::size_t before_page = -reinterpret_cast<std::uintptr_t>(bytes.data()) % step;
  return make_source(
      [bytes, given = std::size_t{0}, kept_from = before_page](std::span<char> buffer) mutable {
        const std::size_t got = bytes.copy(buffer.data(), buffer.size(), given);
        for (given += got; kept_from + step <= given; kept_from += step) {
          ::madvise(c_bytes(bytes.substr(kept_from)), step, MADV_DONTNEED);
        }
        return got;
      });
}

/// Whole records whose lengths have been checked, with no syncs.
class Records final : public RecordGroup {
 public:
  Records(Buffer bytes, const Codec* codec, std::string name)
      : bytes_(std::move(bytes)), left_(bytes_.view()), codec_(codec), name_(std::move(name)) {}

  std::optional<Record> next() override {
    if (left_.empty()) return std::nullopt;
    const std::string_view both = left_.substr(2 * length_size, length_at(left_, 0));
    const std::size_t key_size = length_at(left_, length_size);
    left_.remove_prefix((2 * length_size) + both.size());
    const std::string_view value = both.substr(key_size);
    return {{.key = both.substr(0, key_size), .value = codec_ != nullptr ? expand(value) : value}};
  }
  [[nodiscard]] std::size_t stored_size() const override { return bytes_.size(); }

 private:
  std::string_view expand(std::string_view stored) {
    constexpr std::size_t step = std::size_t{64} << 10;
    value_.recycle();
    value_.room(stored.size());
    const std::unique_ptr<Source> source = codec_->decompress(drain(stored), name_);
    while (const std::size_t got = source->read({value_.room(step), step})) {
      value_.grow(got);
      if (value_.size() > max_record_bytes) {
        fail(ErrorCode::limit, "{}: a value is longer than {}", name_,
             human_size(max_record_bytes));
      }
    }
    return value_.view();
  }

  Buffer bytes_;
  std::string_view left_;
  const Codec* codec_;
  std::string name_;
  Buffer value_;
};

class Block final : public RecordGroup {
 public:
  /// The keys' lengths, the keys, the values' lengths and the values.
  using Streams = std::array<Buffer, 4>;

  Block(std::size_t count, Streams stored, const Codec& codec, std::string name)
      : left_(count), stored_(std::move(stored)), codec_(codec), name_(std::move(name)) {}

  std::optional<Record> next() override {
    if (streams_.empty()) open();
    if (left_ == 0) {
      // Reading each stream to its end also verifies its checksum.
      for (BinaryInput& stream : streams_) {
        if (!stream.at_end()) stream.damaged("a block holds more than its records");
      }
      return std::nullopt;
    }
    --left_;
    return {{.key = streams_[1].take(read_length(streams_[0], max_record_bytes)),
             .value = streams_[3].take(read_length(streams_[2], max_record_bytes))}};
  }
  [[nodiscard]] std::size_t stored_size() const override {
    return stored_[0].size() + stored_[1].size() + stored_[2].size() + stored_[3].size();
  }

 private:
  void open() {
    for (const Buffer& stream : stored_) {
      streams_.emplace_back(codec_.decompress(drain(stream.view()), name_), name_, format_name);
    }
  }

  std::size_t left_;
  Streams stored_;
  const Codec& codec_;
  std::string name_;
  std::deque<BinaryInput> streams_;
};

}  // namespace

RecordReader::RecordReader(Header header, BinaryInput input, std::uint64_t begin, std::uint64_t end)
    : header_(std::move(header)), input_(std::move(input)), end_(end), ended_(begin >= end) {
  if (begin > 0 && !ended_) find_sync();
}

void RecordReader::find_sync() {
  const std::size_t size = header_.sync.size();
  while (input_.position() < end_) {
    const std::string_view ahead = input_.peek(size);
    if (ahead.size() < size) break;
    const std::size_t found = ahead.find(header_.sync);
    input_.skip(std::min(found, ahead.size() - size + 1));
    if (found == std::string_view::npos) continue;
    if (input_.position() > header_.size) return;
    input_.skip(1);
  }
  ended_ = true;
}

/// Passes over syncs, and stops at one that starts the next range's records.
bool RecordReader::has_more() {
  bool has_sync = false;
  while (!ended_ && input_.peek(sync_escape.size()).starts_with(sync_escape)) {
    ended_ = input_.position() >= end_ && input_.position() > header_.size;
    if (input_.take(header_.sync.size()) != header_.sync) input_.damaged("a sync marker is wrong");
    has_sync = true;
  }
  if (ended_) return false;
  if (!header_.has_blocks) return !input_.at_end();
  if (has_sync || input_.at_end()) return has_sync;
  input_.take(sync_escape.size());
  input_.damaged("a block has no sync marker");
}

std::unique_ptr<RecordGroup> RecordReader::next() {
  if (!has_more()) return nullptr;
  return header_.has_blocks ? read_block() : read_records();
}

std::unique_ptr<RecordGroup> RecordReader::read_records() {
  Buffer bytes;
  bytes.room(group_size);
  for (bool more = true; more; more = bytes.size() < group_size && has_more()) {
    const std::string_view lengths = input_.take(2 * length_size);
    const std::size_t size = length_at(lengths, 0);
    if (size > max_record_bytes || length_at(lengths, length_size) > size) {
      input_.damaged(fmt::format("a length is wrong or past {}", human_size(max_record_bytes)));
    }
    bytes.append(lengths);
    copy(size, bytes);
  }
  return std::make_unique<Records>(std::move(bytes), header_.codec, input_.name());
}

std::unique_ptr<RecordGroup> RecordReader::read_block() {
  const std::size_t count = read_length(input_, std::numeric_limits<std::int32_t>::max());
  Block::Streams streams;
  std::size_t allowed = max_record_bytes;
  for (Buffer& stream : streams) {
    copy(read_length(input_, allowed), stream);
    allowed -= stream.size();
  }
  return std::make_unique<Block>(count, std::move(streams), *header_.codec, input_.name());
}

/// Room that the file claims but does not fill costs no memory.
void RecordReader::copy(std::size_t count, Buffer& out) {
  out.room(count);
  while (count > 0) {
    const std::string_view bytes = input_.peek(1).substr(0, count);
    if (bytes.empty()) input_.cut_short();
    out.append(bytes);
    input_.skip(bytes.size());
    count -= bytes.size();
  }
}

}  // namespace howdah::rows::sequence
