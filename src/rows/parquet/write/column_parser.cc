#include "rows/parquet/write/column_parser.h"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>
#include <optional>
#include <utility>

#include "base/text.h"
#include "rows/parquet/words.h"
#include "rows/types/numbers.h"
#include "rows/types/schema.h"
#include "rows/types/times.h"

namespace howdah::rows::parquet {
namespace {

constexpr unsigned int32_digits = 9;
constexpr unsigned int64_digits = 18;

Field decimal_field(const ColumnType& type) {
  // Spark refuses a wider decimal, and DuckDB reads it as a double.
  if (type.precision == 0 || type.precision > max_int128_digits || type.scale > type.precision) {
    return {.logical = Logical::text};
  }
  const double bits = (type.precision * std::numbers::ln10 / std::numbers::ln2) + 1;
  return {.physical = type.precision <= int32_digits   ? Physical::int32
                      : type.precision <= int64_digits ? Physical::int64
                                                       : Physical::fixed,
          .width = static_cast<unsigned>(std::ceil(bits / 8)),
          .logical = Logical::decimal,
          .precision = type.precision,
          .scale = type.scale};
}

Field field_of(const ColumnType& type) {
  switch (type.type) {
    case Type::text:
      return {.logical = Logical::text};
    case Type::boolean:
      return {.physical = Physical::boolean};
    case Type::int8:
      return {.physical = Physical::int32, .logical = Logical::integer, .precision = 8};
    case Type::int16:
      return {.physical = Physical::int32, .logical = Logical::integer, .precision = 16};
    case Type::int32:
      return {.physical = Physical::int32};
    case Type::int64:
      return {.physical = Physical::int64};
    case Type::float32:
      return {.physical = Physical::float32};
    case Type::float64:
      return {.physical = Physical::float64};
    case Type::decimal:
      return decimal_field(type);
    case Type::date:
      return {.physical = Physical::int32, .logical = Logical::date};
    case Type::time:
      return {.physical = Physical::int64, .logical = Logical::time};
    case Type::timestamp:
    case Type::timestamp_tz:
      return {.physical = Physical::int64,
              .logical = Logical::timestamp,
              .is_utc = type.type == Type::timestamp_tz};
    case Type::binary:
      break;
  }
  return {};
}

/// What a value of the type looks like, for one that does not.
std::string_view form_of(Type type) {
  switch (type) {
    case Type::boolean:
      return "true or false";
    case Type::float32:
    case Type::float64:
      return "a number in its range";
    case Type::decimal:
      return "a number with no more digits than that before and after the point";
    case Type::date:
      return "a day such as 2027-01-31";
    case Type::time:
      return "a time such as 23:59:59.999999";
    case Type::timestamp:
      return "a moment without a zone, such as 2027-01-31 23:59:59.999999";
    case Type::timestamp_tz:
      return "a moment such as 2027-01-31 23:59:59.999999+01:00";
    case Type::binary:
      return "bytes such as \\x00ff";
    default:
      return "a whole number in its range";
  }
}

/// Appends one column of a batch. A `Put` writes a text's value and returns its end, or null.
class Adder {
 public:
  Adder(std::span<const Value> values, std::size_t stride, ColumnValues& out)
      : values_(values), stride_(stride), rows_((values.size() + stride - 1) / stride), out_(out) {}

  /// `parse` gives an optional value, which is stored as a `Stored`.
  template <class Stored, class Parse>
  std::size_t numbers(Parse parse) {
    return each(rows_ * sizeof(Stored), [&](std::string_view text, char* next) -> char* {
      auto value = parse(text);
      if (!value) [[unlikely]] {
        value = parse(trim(text));
        if (!value) return nullptr;
      }
      const auto stored = static_cast<Stored>(*value);
      std::memcpy(next, &stored, sizeof stored);
      return next + sizeof stored;
    });
  }

  template <class Number, class Stored = std::int32_t>
  std::size_t integers() {
    return numbers<Stored>([](std::string_view text) {
      using Limits = std::numeric_limits<Number>;
      const std::optional<Int128> value = parse_decimal(text, int64_digits + 1, 0);
      return value >= Int128{Limits::min()} && value <= Int128{Limits::max()} ? value
                                                                              : std::nullopt;
    });
  }

  std::size_t decimals(const Field& field) {
    const auto parse = [precision = field.precision, scale = field.scale](std::string_view text) {
      return parse_decimal(text, precision, scale);
    };
    if (field.physical == Physical::int32) return numbers<std::int32_t>(parse);
    if (field.physical == Physical::int64) return numbers<std::int64_t>(parse);
    return each(rows_ * field.width, [&](std::string_view text, char* next) -> char* {
      const std::optional<Int128> value = parse(trim(text));
      if (!value) return nullptr;
      auto bits = static_cast<Uint128>(*value);
      for (unsigned at = field.width; at > 0; --at, bits >>= 8U) {
        next[at - 1] = static_cast<char>(bits);
      }
      return next + field.width;
    });
  }

  /// `put` writes no more bytes than the text has, and gives their number if it fits.
  template <class Put>
  std::size_t strings(Put put) {
    std::size_t room = rows_ * sizeof(std::uint32_t);
    for (std::size_t row = 0; row < rows_; ++row) room += values_[row * stride_].size;
    return each(room, [&](std::string_view text, char* next) -> char* {
      const std::optional<std::size_t> size = put(text, next + sizeof(std::uint32_t));
      if (!size) return nullptr;
      const auto length = static_cast<std::uint32_t>(*size);
      std::memcpy(next, &length, sizeof length);
      return next + sizeof length + length;
    });
  }

 private:
  template <class Put>
  std::size_t each(std::size_t room, Put put) {
    char* const present = out_.present.room(rows_);
    char* const start = out_.plain.room(room);
    char* next = start;
    std::size_t nulls = 0;
    const Value* const values = values_.data();
    for (std::size_t row = 0, rows = rows_, stride = stride_; row < rows; ++row) {
      const Value value = values[row * stride];
      present[row] = static_cast<char>(!value.is_null());
      if (value.is_null()) {
        ++nulls;
        continue;
      }
      next = put(value.text(), next);
      if (next == nullptr) return row;
    }
    out_.present.grow(rows_);
    out_.plain.grow(next - start);
    out_.nulls += nulls;
    return rows_;
  }

  std::span<const Value> values_;
  std::size_t stride_;
  std::size_t rows_;
  ColumnValues& out_;
};

/// Copies a value and checks it in one pass. Both sides have padding.
std::optional<std::size_t> copy_utf8(std::string_view text, char* out) {
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < text.size(); at += sizeof bits) {
    const std::uint64_t word = first_word(text.begin() + at, text.size() - at);
    std::memcpy(out + at, &word, sizeof word);
    bits |= word;
  }
  if ((bits & high_bits) != 0 && !is_utf8(text)) return std::nullopt;
  return text.size();
}

}  // namespace

ColumnParser::ColumnParser(std::string name, ColumnType type)
    : field_(field_of(type)), type_(type) {
  field_.name = std::move(name);
}

std::size_t ColumnParser::add(std::span<const Value> values, std::size_t stride,
                              ColumnValues& out) const {
  Adder adder(values, stride, out);
  switch (type_.type) {
    case Type::text:
      return adder.strings([](std::string_view text, char* to) { return copy_utf8(text, to); });
    case Type::boolean:
      return adder.numbers<bool>(parse_boolean);
    case Type::int8:
      return adder.integers<std::int8_t>();
    case Type::int16:
      return adder.integers<std::int16_t>();
    case Type::int32:
      return adder.integers<std::int32_t>();
    case Type::int64:
      return adder.integers<std::int64_t, std::int64_t>();
    case Type::float32:
      return adder.numbers<float>(parse_float<float>);
    case Type::float64:
      return adder.numbers<double>(parse_float<double>);
    case Type::decimal:
      if (!needs_mark()) return adder.decimals(field_);
      return adder.strings([&](std::string_view text, char* to) -> std::optional<std::size_t> {
        text = trim(text);
        if (!fits_decimal(text, type_.precision, type_.scale)) return std::nullopt;
        return text.copy(to, text.size());
      });
    case Type::date:
      return adder.numbers<std::int32_t>(parse_date);
    case Type::time:
      return adder.numbers<std::int64_t>(parse_time);
    case Type::timestamp:
    case Type::timestamp_tz:
      return adder.numbers<std::int64_t>(
          [zoned = field_.is_utc](std::string_view text) { return parse_timestamp(text, zoned); });
    case Type::binary:
      break;
  }
  return adder.strings(parse_binary);
}

std::string ColumnParser::complaint(const Value& value) const {
  constexpr std::size_t shown = 80;
  const std::string text =
      terminal_safe(value.text().substr(0, shown)) + (value.size > shown ? "..." : "");
  if (type_.type == Type::text) {
    return fmt::format("column '{}': '{}' is not UTF-8, which a string in Parquet must be",
                       field_.name, text);
  }
  return fmt::format("column '{}': '{}' does not fit {}, which takes {}; {}", field_.name, text,
                     type_name(type_), form_of(type_.type),
                     value.size == 0 ? "name the text for null with --input-null"
                                     : "mend the value, or give another type with --schema");
}

}  // namespace howdah::rows::parquet
