// A data page is the definition levels, after their length, and then the values: plain, or as
// indices after a byte that gives their bits. Levels and indices are runs, each after a varint:
//
//   2 * count            then the one number that repeats, in whole bytes
//   2 * groups + 1       then groups of eight numbers, packed from the lowest bit

#include "rows/parquet/write/column_page.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace howdah::rows::parquet {
namespace {

/// Larger values are not worth hashing.
constexpr std::size_t max_indexed_bytes = std::size_t{8} << 20;

void append_varint(std::size_t number, Buffer& out) {
  for (bool more = true; more; number >>= 7U) {
    more = number >= 0x80;
    *out.room(1) = static_cast<char>((number & 0x7fU) | (more ? 0x80U : 0));
    out.grow(1);
  }
}

/// Appends `number(0)` and those after it, and zeros to fill the last group of eight.
template <class Number>
void pack(std::size_t count, unsigned bits, Number number, Buffer& out) {
  const std::size_t size = (count + 7) / 8 * bits;
  char* next = out.room(size);
  const char* const end = next + size;
  std::uint64_t word = 0;
  unsigned used = 0;
  for (std::size_t i = 0; i < count; ++i) {
    word |= std::uint64_t{number(i)} << used;
    used += bits;
    if (used < 32) continue;
    std::memcpy(next, &word, sizeof(std::uint32_t));
    next += sizeof(std::uint32_t);
    word >>= 32U;
    used -= 32;
  }
  for (; next < end; word >>= 8U) *next++ = static_cast<char>(word);
  out.grow(size);
}

template <class Number>
void append_run(std::size_t count, unsigned bits, bool all_equal, Number number, Buffer& out) {
  if (count == 0) return;
  append_varint(all_equal ? 2 * count : (2 * ((count + 7) / 8)) + 1, out);
  if (!all_equal) return pack(count, bits, number, out);
  const std::uint32_t only = number(0);
  out.append({reinterpret_cast<const char*>(&only), (bits + 7) / 8});
}

auto bytes_of(std::string_view bytes) {
  return [bytes](std::size_t i) { return static_cast<std::uint8_t>(bytes[i]); };
}

/// Starts `body` afresh with the levels.
void start_body(const ColumnValues& values, Buffer& body) {
  body.recycle();
  std::uint32_t length = 0;
  body.room(sizeof length);
  body.grow(sizeof length);
  const bool all_equal = values.nulls == 0 || values.nulls == values.rows();
  append_run(values.rows(), 1, all_equal, bytes_of(values.present.view()), body);
  length = body.size() - sizeof length;
  std::memcpy(body.data(), &length, sizeof length);
}

}  // namespace

std::size_t ColumnPage::size() const {
  if (is_indexed_) return indices_.size() * std::bit_width(dictionary_.entries()) / 8;
  return page_.size() > 0 ? page_.size() : values_.size();
}

void ColumnPage::seal(PageMaker& maker) {
  is_indexed_ = try_dictionary();
  statistics_.add(*field_, is_indexed_ ? dictionary_.plain() : values_.plain.view());
  if (!is_indexed_) compress_plain(maker);
}

void ColumnPage::clear() {
  values_.clear();
  statistics_ = {};
  is_indexed_ = false;
  dictionary_.clear();
  indices_.clear();
  page_.recycle();
}

bool ColumnPage::try_dictionary() {
  std::string_view rest = values_.plain.view();
  if (field_->physical == Physical::boolean || rest.size() > max_indexed_bytes) return false;
  const std::size_t count = values_.rows() - values_.nulls;
  const std::size_t most = (count / 2) + 1;
  // A sample tells most columns of distinct values.
  constexpr std::size_t sample = 256;
  constexpr std::size_t most_in_sample = 252;
  dictionary_.add(rest, sample, most, indices_);
  if (dictionary_.entries() > std::min(most, most_in_sample)) return false;
  dictionary_.add(rest, count, most, indices_);
  return dictionary_.entries() <= most;
}

void ColumnPage::compress_plain(PageMaker& maker) {
  Buffer& plain = values_.plain;
  start_body(values_, body_);
  if (field_->physical == Physical::boolean) {
    pack(plain.size(), 1, bytes_of(plain.view()), body_);
    plain.recycle();
  }
  // The levels go in front of the values, so that a long value is not held twice.
  plain.room(body_.size());
  std::memmove(plain.data() + body_.size(), plain.data(), plain.size());
  std::memcpy(plain.data(), body_.data(), body_.size());
  plain.grow(body_.size());
  page_length_ = unwrap(maker.append(Run::Kind::plain, values_.rows(), plain.view(), page_));
  plain.recycle();
}

std::size_t ColumnPage::append_plain(PageMaker& maker, Buffer& out) {
  if (page_.size() == 0) compress_plain(maker);
  out.append(page_.view());
  return page_length_;
}

std::size_t ColumnPage::append_indexed(std::span<const std::uint32_t> numbers, std::size_t entries,
                                       PageMaker& maker, Buffer& out) {
  start_body(values_, body_);
  const unsigned bits = std::bit_width(std::max<std::size_t>(entries, 2) - 1);
  *body_.room(1) = static_cast<char>(bits);
  body_.grow(1);
  append_run(
      indices_.size(), bits, numbers.size() == 1,
      [numbers, indices = indices_.data()](std::size_t i) { return numbers[indices[i]]; }, body_);
  return unwrap(maker.append(Run::Kind::indexed, values_.rows(), body_.view(), out));
}

}  // namespace howdah::rows::parquet
