// Writing JSON. Reading it is base/message.h.
//
// A local name may hold bytes that are not UTF-8. Each is written as the escape \udc80 to \udcff,
// which no character uses. Messages turn these back into the bytes, and so does Python.
#pragma once

#include <fmt/format.h>

#include <array>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include "howdah/entry.h"
#include "howdah/error.h"

namespace howdah {

/// Appends `text` escaped and in quotes.
void append_json_string(std::string& out, std::string_view text);

/// Appends compact JSON to a string, and places the commas. The string may be emptied between
/// calls, so a document of any size can stream.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(&out) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  /// Ends a line of JSON Lines.
  void end_line() {
    *out_ += '\n';
    after_value_ = false;
  }

  JsonWriter& key(std::string_view name) {
    value(name);
    after_value_ = false;
    return open(':');
  }

  JsonWriter& value(std::string_view text) {
    append_json_string(next(), text);
    return *this;
  }
  template <std::integral Number>
  JsonWriter& value(Number number) {
    if constexpr (std::same_as<Number, bool>) {
      return raw(number ? "true" : "false");
    } else {
      const fmt::format_int digits(number);
      return raw({digits.data(), digits.size()});
    }
  }
  JsonWriter& value(double number);
  JsonWriter& value(Timestamp time);
  /// An object with `category`, `code`, `level`, `type`, `message` and `trace`.
  JsonWriter& value(const Error& error);
  template <class T>
  JsonWriter& value(const std::optional<T>& maybe) {
    return maybe ? value(*maybe) : null();
  }
  JsonWriter& null() { return raw("null"); }
  /// A value, or whole `"key":value` members, that are JSON already.
  JsonWriter& raw(std::string_view json) {
    next() += json;
    return *this;
  }

  template <class T>
  JsonWriter& field(std::string_view name, const T& content) {
    return key(name).value(content);
  }
  /// A text that is null when it is empty.
  JsonWriter& field_or_null(std::string_view name, std::string_view text) {
    return text.empty() ? key(name).null() : field(name, text);
  }

  /// The members of an entry, in an object that the caller opens and closes.
  JsonWriter& entry_fields(const Entry& entry, bool with_size = true);

 private:
  std::string& next() {
    if (after_value_) *out_ += ',';
    after_value_ = true;
    return *out_;
  }
  JsonWriter& open(char bracket) {
    next() += bracket;
    after_value_ = false;
    return *this;
  }
  JsonWriter& close(char bracket) {
    *out_ += bracket;
    after_value_ = true;
    return *this;
  }

  std::string* out_;
  bool after_value_ = false;
};

/// The keys that `JsonWriter::entry_fields` writes.
inline constexpr std::array<std::string_view, 10> entry_keys{
    "path",  "name",  "relative",    "type",        "size",
    "owner", "group", "permissions", "replication", "modified"};

/// "file", "directory" or "link".
std::string_view type_name(EntryType type);

/// Nine letters, such as "rw-r--r--". The sticky and set-id bits show as `ls` shows them.
std::string permissions_text(std::uint16_t mode);

}  // namespace howdah
