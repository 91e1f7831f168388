#include "rows/parquet/read/value_text.h"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/text.h"
#include "rows/parquet/marks.h"
#include "rows/types/digits.h"
#include "rows/types/numbers.h"
#include "rows/types/schema.h"
#include "rows/types/times.h"

namespace howdah::rows::parquet {
namespace {

constexpr unsigned max_precision = 1000;
/// Of one page. It keeps a Cell's numbers in range.
constexpr std::size_t max_text = std::size_t{3} << 30;
constexpr std::uint64_t nanoseconds_per_day = seconds_per_day * powers_of_ten[9];

ColumnType integer_type(const Field& field) {
  const unsigned bits = field.is_unsigned ? 2 * field.precision : field.precision;
  if (bits > 64) return {.type = Type::decimal, .precision = 20};
  return {.type = bits == 8    ? Type::int8
                  : bits == 16 ? Type::int16
                  : bits == 32 ? Type::int32
                               : Type::int64};
}

ColumnType string_type(const Footer& footer, const Field& field) {
  const auto mark = footer.properties.find(std::string(type_key) + field.name);
  if (mark == footer.properties.end()) return {};
  return parse_type(mark->second).value_or(ColumnType{});
}

Type physical_type(const Footer& footer, Physical physical) {
  // Spark and Hive store an int96 in UTC, and Impala as it was given. Impala's strings have no
  // logical type, and were for long its only bytes.
  const bool by_java = footer.created_by.starts_with("parquet-mr");
  const bool by_impala = footer.created_by.starts_with("impala");
  const std::array types{Type::boolean,
                         Type::int32,
                         Type::int64,
                         by_java ? Type::timestamp_tz : Type::timestamp,
                         Type::float32,
                         Type::float64,
                         by_impala ? Type::text : Type::binary,
                         Type::binary};
  return types.at(static_cast<std::size_t>(physical));
}

ColumnType type_of(const Footer& footer, const Field& field) {
  switch (field.logical) {
    case Logical::text:
      return string_type(footer, field);
    case Logical::integer:
      return integer_type(field);
    case Logical::decimal:
      if (field.precision > max_precision) {
        fail(ErrorCode::limit, "a decimal has more than {} digits", max_precision);
      }
      return {.type = Type::decimal,
              .precision = static_cast<std::uint16_t>(field.precision),
              .scale = static_cast<std::uint16_t>(field.scale)};
    case Logical::date:
      return {.type = Type::date};
    case Logical::time:
      return {.type = Type::time};
    case Logical::timestamp:
      return {.type = field.is_utc ? Type::timestamp_tz : Type::timestamp};
    case Logical::float16:
      return {.type = Type::float32};
    case Logical::uuid:
    case Logical::interval:
      return {.type = Type::text};
    default:
      return {.type = physical_type(footer, field.physical)};
  }
}

template <class Number>
Number load(std::string_view bytes, std::size_t offset) {
  Number number{};
  std::memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

template <class Number>
bool is_infinity(Number value) {
  return value == std::numeric_limits<Number>::max() ||
         value == -std::numeric_limits<Number>::max();
}

char* write_float16(std::string_view bytes, char* out) {
  const unsigned bits = load<std::uint16_t>(bytes, 0);
  const auto exponent = static_cast<int>((bits >> 10U) & 0x1fU);
  const auto fraction = static_cast<float>(bits & 0x3ffU);
  float size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 0x1f) size = fraction == 0 ? INFINITY : NAN;
  return write_float(bits >= 0x8000 ? -size : size, out);
}

char* write_uuid(std::string_view bytes, char* out) {
  for (const std::size_t size : {4, 2, 2, 2, 6}) {
    out = write_hex(bytes.substr(0, size), out);
    *out++ = '-';
    bytes.remove_prefix(size);
  }
  return out - 1;
}

/// As ISO 8601 has it: P14M3DT0.500S.
char* write_interval(std::string_view bytes, char* out) {
  const auto part = [&](std::size_t index) { return load<std::uint32_t>(bytes, 4 * index); };
  return fmt::format_to(out, "P{}M{}DT{}.{:03}S", part(0), part(1), part(2) / 1000, part(2) % 1000);
}

/// Nanoseconds and a Julian day number.
Moment int96_moment(std::string_view bytes) {
  constexpr std::int64_t julian_day_of_1970 = 2'440'588;
  Moment moment = moment_of<1'000'000'000>(load<std::int64_t>(bytes, 0));
  moment.day += load<std::int32_t>(bytes, sizeof(std::int64_t)) - julian_day_of_1970;
  return moment;
}

}  // namespace

/// Has a call for each kind of PhysicalValues, which picks the way to write them.
class ValueText::Appender {
 public:
  Appender(const ValueText& column, Buffer& text, std::vector<Cell>& cells)
      : field_(column.field_),
        type_(column.type_.type),
        calendar_(column.calendar_),
        text_(text),
        cells_(cells) {}

  void operator()(std::span<const bool> values) {
    each(values, [](bool value, char* out) {
      std::memcpy(out, value ? "true" : "false", 5);
      return out + (value ? 4 : 5);
    });
  }

  template <std::floating_point Float>
  void operator()(std::span<const Float> values) {
    each(values, [](Float value, char* out) { return write_float(value, out); });
  }

  template <std::signed_integral Number>
  void operator()(std::span<const Number> values) {
    switch (field_.logical) {
      case Logical::decimal:
        return each(values, [scale = field_.scale](Number value, char* out) {
          return write_decimal(value, scale, out);
        });
      case Logical::date:
        return each(values, [&](Number day, char* out) {
          return is_infinity(day) ? write_infinity(day < 0, out)
                                  : write_date(calendar_.gregorian(day), out);
        });
      case Logical::time:
        return each(values, [&](Number ticks, char* out) { return time(ticks, out); });
      case Logical::timestamp:
        return each(values, [&](Number ticks, char* out) { return timestamp(ticks, out); });
      default:
        if (!field_.is_unsigned) return each(values, write_integer);
        return each(values, [](std::make_unsigned_t<Number> value, char* out) {
          return write_unsigned(value, out);
        });
    }
  }

  void operator()(std::span<const std::string_view> values) {
    if (field_.physical == Physical::int96) {
      return each(values, [&](std::string_view bytes, char* out) {
        return timestamp(int96_moment(bytes), out);
      });
    }
    if (field_.logical == Logical::uuid) return each(values, write_uuid);
    if (field_.logical == Logical::float16) return each(values, write_float16);
    if (field_.logical == Logical::interval) return each(values, write_interval);
    std::size_t bytes = 0;
    for (const std::string_view value : values) bytes += value.size();
    if (field_.logical == Logical::decimal) {
      each(
          values, [&](std::string_view value, char* out) { return decimal(value, out); },
          3 * bytes);
    } else if (type_ == Type::binary) {
      each(values, write_binary, 2 * bytes);
    } else {
      each(
          values,
          [](std::string_view value, char* out) { return out + value.copy(out, value.size()); },
          bytes);
    }
  }

 private:
  /// `extra` is the room that the values need beyond the usual.
  template <class T, class Write>
  void each(std::span<const T> values, Write write, std::size_t extra = 0) {
    const std::size_t room = extra + (values.size() * (max_value_text + field_.scale));
    if (text_.size() + room > max_text) {
      fail(ErrorCode::limit, "a page takes more than {} as text", human_size(max_text));
    }
    char* out = text_.room(room);
    const char* const start = text_.data();
    const std::size_t first = cells_.size();
    cells_.resize(first + values.size());
    Cell* cell = cells_.data() + first;
    for (const T& value : values) {
      char* const end = write(value, out);
      *cell++ = {.start = static_cast<std::uint32_t>(out - start),
                 .size = static_cast<std::uint32_t>(end - out)};
      out = end;
    }
    text_.grow(out - start - text_.size());
  }

  static char* write_binary(std::string_view bytes, char* out) {
    *out++ = '\\';
    *out++ = 'x';
    return write_hex(bytes, out);
  }

  char* decimal(std::string_view bytes, char* out) const {
    if (bytes.size() > max_precision) fail(ErrorCode::corrupt, "a decimal is longer than its type");
    return write_decimal(bytes, field_.scale, out);
  }

  char* time(std::int64_t ticks, char* out) const {
    const std::uint64_t tick = powers_of_ten[9 - field_.scale];
    if (static_cast<std::uint64_t>(ticks) > nanoseconds_per_day / tick) {
      fail(ErrorCode::corrupt, "a time is not within a day");
    }
    return write_time(ticks * tick, out);
  }

  char* timestamp(std::int64_t ticks, char* out) const {
    if (is_infinity(ticks)) return write_infinity(ticks < 0, out);
    return timestamp(field_.scale == 6   ? moment_of<1'000'000>(ticks)
                     : field_.scale == 3 ? moment_of<1000>(ticks)
                                         : moment_of<1'000'000'000>(ticks),
                     out);
  }

  char* timestamp(Moment moment, char* out) const {
    moment.day = calendar_.gregorian(moment.day);
    return write_timestamp(moment, type_ == Type::timestamp_tz, out);
  }

  const Field& field_;
  Type type_;
  const Calendar& calendar_;
  Buffer& text_;
  std::vector<Cell>& cells_;
};

ValueText::ValueText(const Footer& footer, const Field& field)
    : field_(field), type_(type_of(footer, field)), calendar_(footer, field) {}

void ValueText::append(const PhysicalValues& values, Buffer& text, std::vector<Cell>& cells) const {
  std::visit(Appender(*this, text, cells), values);
}

}  // namespace howdah::rows::parquet
