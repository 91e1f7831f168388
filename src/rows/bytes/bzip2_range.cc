#include "rows/bytes/bzip2_range.h"

#include <algorithm>
#include <array>

#include "rows/bytes/bzip2_blocks.h"
#include "rows/bytes/magic.h"

namespace howdah::rows {
namespace {

using bzip2::bits_at;
using bzip2::block_mark;
using bzip2::crc_bits;
using bzip2::end_mark;
using bzip2::header_size;
using bzip2::mark_bits;

/// A block has at most 900,001 codes of 20 bits, and its tables.
constexpr std::size_t max_block_bytes = 2'400'000;
constexpr std::size_t max_false_marks = 4;

/// For each byte, a bit for each offset in the byte before it at which a mark could then start.
constexpr auto mark_offsets = [] {
  std::array<std::uint8_t, 256> offsets{};
  for (unsigned offset = 0; offset < 8; ++offset) {
    for (const std::uint64_t mark : {block_mark, end_mark}) {
      offsets[(mark >> (32 + offset)) & 0xffU] |= 1U << offset;
    }
  }
  return offsets;
}();

/// The first mark that lies wholly in `bytes`, from bit `from` on.
std::optional<std::uint64_t> search(std::string_view bytes, std::uint64_t from) {
  for (std::size_t i = from / 8; i + (mark_bits / 8) <= bytes.size(); ++i) {
    for (unsigned offsets = mark_offsets[static_cast<unsigned char>(bytes[i + 1])]; offsets != 0;
         offsets &= offsets - 1) {
      const std::uint64_t at = (8 * i) + static_cast<unsigned>(std::countr_zero(offsets));
      if (at < from || at + mark_bits > 8 * bytes.size()) continue;
      const std::uint64_t bits = bits_at(bytes, at, mark_bits);
      if (bits == block_mark || bits == end_mark) return at;
    }
  }
  return std::nullopt;
}

}  // namespace

std::uint32_t Bzip2Range::Segment::crc() const {
  return static_cast<std::uint32_t>(bits_at(bytes.view(), (begin % 8) + mark_bits, crc_bits));
}

Bzip2Range::Bzip2Range(std::unique_ptr<Source> file, const std::string& name, std::uint64_t begin,
                       std::uint64_t end)
    : input_(std::move(file), name, "bzip2", begin), end_(end), is_anchored_(begin == 0) {
  find_first_mark();
}

void Bzip2Range::find_first_mark() {
  if (is_anchored_) input_.expect_start(bzip2_magic);
  next_mark_ = find_mark(8 * input_.position());
  if (is_anchored_) {
    if (!next_mark_) input_.cut_short();
    if (*next_mark_ != 8 * header_size) input_.damaged("no block follows its header");
    stream_crc_ = 0;
  }
  if (next_mark_) input_.skip((*next_mark_ / 8) - input_.position());
}

std::optional<std::uint64_t> Bzip2Range::find_mark(std::uint64_t from) {
  const std::uint64_t base = 8 * input_.position();
  from -= base;
  for (std::size_t wanted = 1;;) {
    const std::string_view ahead = input_.peek(wanted);
    if (const auto found = search(ahead, from)) return base + *found;
    if (ahead.size() < wanted) return std::nullopt;
    if (ahead.size() > max_block_bytes) input_.damaged("a block has no end");
    if (8 * ahead.size() > from + mark_bits) from = (8 * ahead.size()) - mark_bits;
    wanted = ahead.size() + 1;
  }
}

bool Bzip2Range::add_segment() {
  if (!next_mark_) return false;
  Segment segment{.begin = *next_mark_};
  next_mark_ = find_mark(segment.begin + 1);
  const std::string_view ahead = input_.peek(0);
  segment.is_last = !next_mark_;
  segment.end = next_mark_.value_or(8 * (input_.position() + ahead.size()));
  segment.bytes.append(ahead.substr(0, ((segment.end + 7) / 8) - input_.position()));
  segment.is_block = bits_at(segment.bytes.view(), segment.begin % 8, mark_bits) == block_mark;
  input_.skip((segment.end / 8) - input_.position());
  if (segment.is_block) open(segment);
  segments_.push_back(std::move(segment));
  return true;
}

void Bzip2Range::open(Segment& segment) const {
  segment.text = HeadStart(bzip2::open_block(segment.bytes.view(), segment.begin % 8,
                                             segment.end - segment.begin, input_.name()));
}

void Bzip2Range::look_ahead() {
  if (segments_.empty()) add_segment();
  // Where each block is a stream, every other segment is an end.
  window_ = std::min(window_ + 1, (2 * head_start_threads()) + 1);
  while (next_mark_ && *next_mark_ / 8 < end_ && segments_.size() < window_) {
    add_segment();
    if (segments_.back().is_block) segments_.back().text.start(pool_);
  }
}

/// If it works, the first segment is then the whole block.
Result<std::shared_ptr<Source>> Bzip2Range::decode_first() {
  auto text = attempt([&] { return segments_.front().text.take(); });
  if (!failed_with(text, ErrorCode::corrupt)) return text;
  Segment joined{.begin = segments_.front().begin,
                 .end = segments_.front().end,
                 .bytes = Buffer(segments_.front().bytes.view()),
                 .is_block = true};
  for (std::size_t i = 1; i <= max_false_marks && (i < segments_.size() || add_segment()); ++i) {
    joined.bytes.truncate((joined.end / 8) - (joined.begin / 8));
    joined.bytes.append(segments_[i].bytes.view());
    joined.end = segments_[i].end;
    joined.is_last = segments_[i].is_last;
    open(joined);
    text = attempt([&] { return joined.text.take(); });
    if (failed_with(text, ErrorCode::corrupt)) continue;
    for (; i > 0; --i) segments_.pop_front();
    segments_.front() = std::move(joined);
    break;
  }
  return text;
}

void Bzip2Range::end_stream(const Segment& segment) {
  const std::size_t size = ((segment.begin % 8) + mark_bits + crc_bits + 7) / 8;
  if (segment.bytes.size() < size) input_.cut_short();
  if (stream_crc_ && *stream_crc_ != segment.crc()) input_.damaged("its checksum is wrong");
  stream_crc_ = 0;
  const std::string_view rest = segment.bytes.view().substr(size);
  const bool starts_stream = rest.starts_with(bzip2_magic);
  if (segment.is_last ? rest.empty() : starts_stream && rest.size() == header_size) return;
  if (segment.is_last && starts_stream) input_.cut_short();
  input_.damaged("other bytes follow the end of a stream");
}

// Until a block has decoded, a range cannot tell a false mark from damage, and passes over both.
// Damage is reported by the range that owns the last sound block, as it decodes the one after.
bool Bzip2Range::next_block() {
  for (look_ahead(); !segments_.empty(); segments_.pop_front(), look_ahead()) {
    if (!segments_.front().is_block) {
      if (is_anchored_) end_stream(segments_.front());
      continue;
    }
    Result<std::shared_ptr<Source>> text = decode_first();
    const Segment& segment = segments_.front();
    if (!is_anchored_ && failed_with(text, ErrorCode::corrupt)) continue;
    if (segment.is_last && (text || failed_with(text, ErrorCode::corrupt))) input_.cut_short();
    block_ = unwrap(std::move(text));
    is_anchored_ = true;
    if (stream_crc_) stream_crc_ = bzip2::add_crc(*stream_crc_, segment.crc());
    if (!own_size_ && segment.begin / 8 >= end_) own_size_ = given_;
    segments_.pop_front();
    return true;
  }
  if (!own_size_) own_size_ = given_;
  return false;
}

std::size_t Bzip2Range::read(std::span<char> buffer) {
  while (block_ || next_block()) {
    if (const std::size_t got = block_->read(buffer)) {
      given_ += got;
      return got;
    }
    block_.reset();
  }
  return 0;
}

}  // namespace howdah::rows
