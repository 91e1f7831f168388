#include "rows/held_rows.h"

#include <algorithm>
#include <cstring>
#include <vector>

namespace howdah::rows {
namespace {

using Length = std::uint32_t;
constexpr unsigned char long_value = 254;
constexpr unsigned char null_value = 255;
constexpr std::size_t batch_values = 4096;

char* put_length(char* at, std::size_t size) {
  const auto length = static_cast<Length>(size);
  std::memcpy(at, &length, sizeof length);
  return at + sizeof length;
}

Length length_at(const char* at) {
  Length length = 0;
  std::memcpy(&length, at, sizeof length);
  return length;
}

Value take_value(const char*& at) {
  const auto first = static_cast<unsigned char>(*at++);
  if (first == null_value) return {.data = nullptr, .size = 0};
  std::size_t size = first;
  if (first == long_value) size = length_at(std::exchange(at, at + sizeof(Length)));
  return {.data = std::exchange(at, at + size), .size = size};
}

struct HeldLot final : Lot {
  std::uint64_t decode(std::uint64_t limit, const BatchSink& sink) override {
    const std::uint64_t count = std::min<std::uint64_t>(limit, rows);
    const char* at = bytes.data();
    for (std::uint32_t row = 0; row < count;) {
      values.clear();
      numbers.clear();
      const char* start = at;
      for (; row < count && values.size() < batch_values; ++row) {
        at += sizeof(Length);
        for (std::size_t i = 0; i < width; ++i) values.push_back(take_value(at));
        numbers.push_back(row);
      }
      sink({.values = values, .offsets = numbers, .bytes = static_cast<std::size_t>(at - start)});
    }
    return count;
  }
  [[nodiscard]] Error locate(const BadRow& bad) const override {
    return {bad.code(), bad.message()};
  }
  [[nodiscard]] Extent extent() const override {
    return {.position = position, .bytes = bytes.size(), .rows = rows};
  }

  std::size_t width = 0;
  std::uint64_t position = 0;
  std::size_t rows = 0;
  Buffer bytes;
  std::vector<Value> values;
  std::vector<std::uint32_t> numbers;
};

class HeldRows final : public RowSource {
 public:
  HeldRows(std::unique_ptr<Source> bytes, const Columns& columns, std::size_t lot_size)
      : bytes_(std::move(bytes)), columns_(columns), lot_size_(lot_size) {}

  [[nodiscard]] const Columns& columns() const override { return columns_; }

  std::unique_ptr<Lot> next(std::unique_ptr<Lot> used) override {
    std::string_view ahead = bytes_.peek(lot_size_ + sizeof(Length));
    if (ahead.empty()) return nullptr;
    if (!used) used = std::make_unique<HeldLot>();
    auto& lot = dynamic_cast<HeldLot&>(*used);
    std::size_t end = 0;
    for (lot.rows = 0; end < std::min(lot_size_, ahead.size()); ++lot.rows) {
      end += sizeof(Length) + length_at(ahead.data() + end);
    }
    ahead = bytes_.peek(end);
    if (ahead.size() < end) fail(ErrorCode::corrupt, "the scratch file is cut short");
    lot.bytes.recycle();
    lot.bytes.append(ahead.substr(0, end));
    lot.width = columns_.count;
    lot.position = std::exchange(position_, position_ + end);
    bytes_.skip(end);
    return used;
  }

 private:
  Lookahead bytes_;
  const Columns& columns_;
  std::size_t lot_size_;
  std::uint64_t position_ = 0;
};

}  // namespace

void hold_row(std::span<const Value> row, Buffer& out) {
  std::size_t most = sizeof(Length);
  for (const Value& value : row) most += 1 + sizeof(Length) + (value.is_null() ? 0 : value.size);
  char* const start = out.room(most);
  char* at = start + sizeof(Length);
  for (const Value& value : row) {
    if (value.is_null()) {
      *at++ = static_cast<char>(null_value);
      continue;
    }
    *at++ = static_cast<char>(std::min<std::size_t>(value.size, long_value));
    if (value.size >= long_value) at = put_length(at, value.size);
    at = std::copy_n(value.data, value.size, at);
  }
  const auto size = static_cast<std::size_t>(at - start);
  put_length(start, size - sizeof(Length));
  out.grow(size);
}

std::unique_ptr<RowSource> read_held_rows(std::unique_ptr<Source> bytes, const Columns& columns,
                                          std::size_t lot_size) {
  return std::make_unique<HeldRows>(std::move(bytes), columns, lot_size);
}

}  // namespace howdah::rows
