#include "rows/text/type_forms.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/number_in.h"
#include "base/text.h"
#include "rows/bytes/buffer.h"
#include "rows/types/numbers.h"
#include "rows/types/times.h"

namespace howdah::rows {
namespace {

using Outcome = TypeForms::Outcome;
using Rule = TypeForms::Rule;
constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

/// Whether `text` is `shape` with a digit for each 0.
bool has_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char byte, char wanted) {
    return wanted == '0' ? byte >= '0' && byte <= '9' : byte == wanted;
  });
}

// Binary.

Outcome append_binary(std::string_view bytes, std::string& out) {
  const std::size_t start = out.append("\\x").size();
  out.resize(start + (2 * bytes.size()));
  write_hex(bytes, &out[start]);
  return Outcome::appended;
}

/// The bytes of a value such as \x00ff.
std::optional<std::string> bytes_of(std::string_view value) {
  std::string bytes(value.size() / 2, '\0');
  const std::optional<std::size_t> size = parse_binary(value, bytes.data());
  if (!size) return std::nullopt;
  bytes.resize(*size);
  return bytes;
}

Outcome write_latin1(std::string_view value, std::string& out) {
  const std::optional<std::string> bytes = bytes_of(value);
  if (!bytes) return Outcome::bad;
  for (const char each : *bytes) {
    const auto byte = static_cast<unsigned char>(each);
    if (byte >= 0x80) out += static_cast<char>(0xc0U | (byte >> 6U));
    out += static_cast<char>(byte >= 0x80 ? byte & 0xbfU : byte);
  }
  return Outcome::appended;
}

Outcome read_latin1(std::string_view value, std::string& out) {
  std::string bytes;
  for (std::size_t at = 0; at < value.size(); ++at) {
    unsigned byte = static_cast<unsigned char>(value[at]);
    if (byte >= 0x80) {
      if (byte > 0xc3 || utf8_length(value.substr(at)) != 2) return Outcome::bad;
      byte = (byte << 6U) | (static_cast<unsigned char>(value[++at]) & 0x3fU);
    }
    bytes += static_cast<char>(byte);
  }
  return append_binary(bytes, out);
}

Outcome write_spaced_hex(std::string_view value, std::string& out) {
  if (!bytes_of(value)) return Outcome::bad;
  for (std::size_t at = 2; at < value.size(); at += 2) {
    out.append(at > 2 ? " " : "").append(value.substr(at, 2));
  }
  return Outcome::appended;
}

Outcome read_spaced_hex(std::string_view value, std::string& out) {
  if (!value.empty() && value.size() % 3 != 2) return Outcome::bad;
  std::string joined = "\\x";
  for (std::size_t at = 0; at < value.size(); at += 3) {
    if (at > 0 && value[at - 1] != ' ') return Outcome::bad;
    joined += value.substr(at, 2);
  }
  const std::optional<std::string> bytes = bytes_of(joined);
  return bytes ? append_binary(*bytes, out) : Outcome::bad;
}

Outcome write_base64(std::string_view value, std::string& out) {
  const std::optional<std::string> bytes = bytes_of(value);
  if (!bytes) return Outcome::bad;
  out += encode_base64(*bytes);
  return Outcome::appended;
}

Outcome read_base64(std::string_view value, std::string& out) {
  const std::optional<std::string> bytes = decode_base64(value);
  return bytes ? append_binary(*bytes, out) : Outcome::bad;
}

// Booleans and numbers.

Outcome read_boolean(std::string_view value, std::string& out) {
  const std::optional<bool> is_true = parse_boolean(value);
  if (!is_true) return Outcome::bad;
  out += *is_true ? "true" : "false";
  return Outcome::appended;
}

/// Java writes a very small or round decimal with an exponent, as in 1.5E-7.
Outcome read_decimal(std::string_view value, std::string& out) {
  constexpr int max_exponent = 1000;
  const std::size_t mark = value.find('E');
  if (mark == npos) return Outcome::same;
  const auto exponent =
      number_in<int>(value.substr(mark + (value.substr(mark).starts_with("E+") ? 2 : 1)));
  const std::size_t sign = value.starts_with('-') ? 1 : 0;
  std::string figures(value.substr(sign, mark - sign));
  if (figures.size() > 1 && figures[1] != '.') return Outcome::same;
  if (figures.size() > 1) figures.erase(1, 1);
  if (!exponent || *exponent < -max_exponent || *exponent > max_exponent || figures.empty() ||
      figures.find_first_not_of(digits) != npos) {
    return Outcome::same;
  }
  figures.insert(0, std::max(-*exponent, 0), '0');
  const std::size_t whole = figures == "0" ? 1 : 1 + std::max(*exponent, 0);
  figures.resize(std::max(whole, figures.size()), '0');
  out.append(value.substr(0, sign)).append(figures, 0, whole);
  if (whole < figures.size()) out.append(".").append(figures, whole);
  return Outcome::appended;
}

// Times.

struct TimeText {
  /// A time, or a date and a time, to the second.
  std::string_view seconds;
  std::string_view fraction;
  std::string_view zone;
};

std::optional<TimeText> split_moment(std::string_view value) {
  const std::string_view shape =
      value.size() > 2 && value[2] == ':' ? "00:00:00" : "0000-00-00 00:00:00";
  TimeText moment{.seconds = value.substr(0, shape.size())};
  if (!has_shape(moment.seconds, shape)) return std::nullopt;
  moment.zone = value.substr(shape.size());
  if (moment.zone.starts_with('.')) {
    moment.fraction = moment.zone.substr(1, moment.zone.find_first_not_of(digits, 1) - 1);
    moment.zone.remove_prefix(1 + moment.fraction.size());
  }
  return moment;
}

/// With at least `least` digits of fraction, and with as many more as the value has.
template <std::size_t least>
Outcome write_moment(std::string_view value, std::string& out) {
  const std::optional<TimeText> moment = split_moment(value);
  if (!moment || (!moment->zone.empty() && moment->zone != "+00")) return Outcome::same;
  out.append(moment->seconds).append(".").append(moment->fraction);
  out.append(least - std::min(least, moment->fraction.size()), '0');
  if (!moment->zone.empty()) out += "+0000";
  return Outcome::appended;
}

Outcome read_moment(std::string_view value, std::string& out) {
  const std::optional<TimeText> moment = split_moment(value);
  if (!moment || !moment->zone.empty()) return Outcome::same;
  out += moment->seconds;
  if (const std::size_t last = moment->fraction.find_last_not_of('0'); last != npos) {
    out.append(".").append(moment->fraction.substr(0, last + 1));
  }
  return Outcome::appended;
}

Outcome read_zoned(std::string_view value, std::string& out) {
  const std::optional<TimeText> moment = split_moment(value);
  if (!moment || moment->zone.empty()) return read_moment(value, out);
  const std::optional<std::int64_t> micros = parse_timestamp(value, true);
  if (!micros) return Outcome::same;
  std::array<char, max_value_text> text{};
  out.append(text.data(), write_timestamp(moment_of<1'000'000>(*micros), true, text.data()));
  return Outcome::appended;
}

Outcome keep(std::string_view /*value*/, std::string& /*out*/) { return Outcome::same; }

template <Rule rule>
Outcome null_if_empty(std::string_view value, std::string& out) {
  return value.empty() ? Outcome::null : rule(value, out);
}

/// Null where there is nothing to do.
struct Form {
  Rule read = nullptr;
  Rule write = nullptr;
  /// For the error about a value that cannot be read.
  std::string_view name;
};

Form sqoop2_form(Type type) {
  switch (type) {
    case Type::binary:
      return {read_latin1, write_latin1, "binary in Latin-1 characters"};
    case Type::boolean:
      return {read_boolean, nullptr, "true or false"};
    case Type::decimal:
      return {.read = read_decimal};
    case Type::time:
    case Type::timestamp:
      return {.read = read_moment, .write = write_moment<3>};
    case Type::timestamp_tz:
      return {.read = read_zoned, .write = write_moment<3>};
    default:
      return {};
  }
}

Form sqoop1_form(Type type) {
  switch (type) {
    case Type::text:
      return {};
    case Type::binary:
      return {read_spaced_hex, write_spaced_hex, "binary in hexadecimal, such as 01 ab"};
    case Type::boolean:
      return {null_if_empty<read_boolean>, nullptr, "true or false"};
    case Type::timestamp:
      return {.read = null_if_empty<read_moment>, .write = write_moment<1>};
    default:
      return {.read = null_if_empty<keep>};
  }
}

Form form_of(Syntax syntax, Type type) {
  if (syntax == Syntax::sqoop2) return sqoop2_form(type);
  if (syntax == Syntax::sqoop1) return sqoop1_form(type);
  if (syntax != Syntax::hive || type != Type::binary) return {};
  return {read_base64, write_base64, "binary in base64"};
}

}  // namespace

std::string about_value(const Columns& columns, std::size_t column, std::string_view cause) {
  if (columns.names.empty()) return fmt::format("the value in column {} {}", column + 1, cause);
  return fmt::format("the value in column '{}' {}", columns.names[column], cause);
}

TypeForms::TypeForms(Syntax syntax, const Columns& columns, Direction direction) {
  const bool reads = direction == Direction::read;
  for (std::size_t column = 0; column < columns.types.size(); ++column) {
    const Form form = form_of(syntax, columns.types[column].type);
    const Rule rule = reads ? form.read : form.write;
    if (rule == nullptr) continue;
    const std::string cause = fmt::format("is not {}", reads ? form.name : "binary");
    rules_.push_back({column, rule, form.name.empty() ? "" : about_value(columns, column, cause)});
  }
}

void TypeForms::rewrite(const Batch& batch, const BatchSink& sink) const {
  if (batch.offsets.empty()) return;
  const std::size_t width = batch.values.size() / batch.offsets.size();
  std::vector<Value> values(batch.values.begin(), batch.values.end());
  std::string text;
  // Each new value and where it starts, since the text moves while it grows.
  std::vector<std::pair<Value*, std::size_t>> appended;
  for (std::size_t row = 0; row < batch.offsets.size(); ++row) {
    for (const ColumnRule& each : rules_) {
      Value& value = values[(row * width) + each.column];
      if (value.is_null()) continue;
      const std::size_t start = text.size();
      const Outcome outcome = each.rule(value.text(), text);
      if (outcome == Outcome::bad) throw BadRow(batch.offsets[row], each.refusal);
      if (outcome == Outcome::null) value.data = nullptr;
      if (outcome != Outcome::appended) continue;
      value.size = text.size() - start;
      appended.emplace_back(&value, start);
    }
  }
  text.append(padding, '\0');
  for (const auto& [value, start] : appended) value->data = &text[start];
  sink({.values = values, .offsets = batch.offsets, .bytes = batch.bytes + text.size()});
}

}  // namespace howdah::rows
