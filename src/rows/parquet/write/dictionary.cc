#include "rows/parquet/write/dictionary.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "rows/parquet/words.h"
#include "rows/parquet/write/column_values.h"
#include "rows/types/numbers.h"

namespace howdah::rows::parquet {
namespace {

constexpr std::size_t word_size = sizeof(std::uint64_t);

std::uint64_t mix(std::uint64_t word) {
  const Uint128 product = Uint128{word} * 0x9e37'79b9'7f4a'7c15U;
  return static_cast<std::uint64_t>(product >> 64U) ^ static_cast<std::uint64_t>(product);
}

}  // namespace

[[gnu::always_inline]] inline Dictionary::Slot& Dictionary::find(std::string_view value) {
  const std::uint64_t head = first_word(value.begin(), value.size());
  std::uint64_t hash = mix(head + value.size());
  for (std::size_t at = word_size; at < value.size(); at += word_size) {
    hash = mix(hash ^ first_word(value.begin() + at, value.size() - at));
  }
  for (hash ^= hash >> 32U;; ++hash) {
    Slot& slot = slots_[hash & (slots_.size() - 1)];
    if (slot.number == 0) return slot;
    if (slot.head != head || slot.size != value.size()) continue;
    if (value.size() <= word_size ||
        std::memcmp(plain_.data() + starts_[slot.number - 1], value.data(), value.size()) == 0) {
      return slot;
    }
  }
}

void Dictionary::add(std::string_view& plain, std::size_t count, std::size_t max_entries,
                     std::vector<std::uint32_t>& indices) {
  if (slots_.empty()) grow();
  std::string_view rest = plain;
  for (; count > 0 && !rest.empty(); --count) {
    const std::string_view value = take_value(rest, width_);
    Slot& slot = find(value);
    if (slot.number != 0) {
      indices.push_back(slot.number - 1);
      continue;
    }
    indices.push_back(entries());
    insert(value, slot);
    if (entries() > max_entries) break;
  }
  plain = rest;
}

void Dictionary::insert(std::string_view value, Slot& slot) {
  const auto size = static_cast<std::uint32_t>(value.size());
  if (width_ == 0) plain_.append({reinterpret_cast<const char*>(&size), sizeof size});
  starts_.push_back(plain_.size());
  plain_.append(value);
  slot = {.head = first_word(value.begin(), size),
          .size = size,
          .number = static_cast<std::uint32_t>(entries())};
  if (4 * entries() > slots_.size()) grow();
}

void Dictionary::grow() {
  constexpr std::size_t min_slots = 16;
  const std::size_t size = std::max(2 * slots_.size(), min_slots);
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(size))) {
    if (slot.number != 0) find({plain_.data() + starts_[slot.number - 1], slot.size}) = slot;
  }
}

void Dictionary::clear() {
  // A table that was mostly idle is not worth wiping.
  if (16 * entries() < slots_.size()) slots_ = std::vector<Slot>();
  std::ranges::fill(slots_, Slot{});
  plain_.recycle();
  starts_.clear();
}

}  // namespace howdah::rows::parquet
