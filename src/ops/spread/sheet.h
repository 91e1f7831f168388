// The form of requests, jobs, tasks, reports and results: JSON Lines, where the member "is" tells
// what a line is about.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/message.h"
#include "base/number_in.h"
#include "ops/options/binding.h"
#include "rows/row.h"

namespace howdah::spread {

/// Asking for a member that is missing or of another type throws `bad_input`.
class Line {
 public:
  explicit Line(std::string_view json) { message_.parse(json, ""); }

  [[nodiscard]] bool has(std::string_view key) const { return message_.header(key).has_value(); }
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key) const { return message_.header(key) == "true"; }

  template <class Number = std::uint64_t>
  [[nodiscard]] Number number(std::string_view key) const {
    const std::optional<Number> value = number_in<Number>(text(key));
    if (!value) refuse(key);
    return *value;
  }
  template <class Number = std::uint64_t>
  [[nodiscard]] std::optional<Number> number_if_any(std::string_view key) const {
    return has(key) ? std::optional(number<Number>(key)) : std::nullopt;
  }

 private:
  [[noreturn]] static void refuse(std::string_view key);

  Message message_;
};

class Sheet {
 public:
  explicit Sheet(std::string_view text);

  /// In the order that they were written.
  [[nodiscard]] std::span<const Line> all(std::string_view kind) const;
  /// Throws `bad_input` unless there is exactly one.
  [[nodiscard]] const Line& one(std::string_view kind) const;

 private:
  std::map<std::string, std::vector<Line>, std::less<>> lines_;
};

class SheetWriter {
 public:
  /// Starts a line. What it gives takes the other members, until the next call.
  JsonWriter add(std::string_view kind);
  [[nodiscard]] std::string text() const { return text_.empty() ? text_ : text_ + "}\n"; }

 private:
  std::string text_;
};

/// Lines of `kind`, one for each text.
void write_options(SheetWriter& sheet, std::string_view kind, const OptionValues& values);
OptionValues read_options(const Sheet& sheet, std::string_view kind);

void write_columns(SheetWriter& sheet, const rows::Columns& columns);
rows::Columns read_columns(const Sheet& sheet);

/// All but its names.
void write_entry(JsonWriter line, const Entry& entry);
Entry read_entry(const Line& line);

/// From the member "error".
Error read_error(const Line& line);

}  // namespace howdah::spread
