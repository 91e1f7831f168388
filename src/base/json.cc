#include "base/json.h"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <utility>

#include "base/text.h"
#include "base/time.h"

namespace howdah {
namespace {

/// Whether any of eight bytes is a control character, a quote, a backslash, or not ASCII.
bool has_special_byte(std::uint64_t word) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  // In ASCII, a subtraction sets a high bit only if some byte was less than what it lost.
  const std::uint64_t marks = word | (word - (ones * 0x20)) | ((word ^ (ones * '"')) - ones) |
                              ((word ^ (ones * '\\')) - ones);
  return (marks & (ones * 0x80)) != 0;
}

/// The length of the start of `text` that needs no escape.
std::size_t plain_length(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size()) {
    std::uint64_t word = 0;
    if (text.size() - at >= sizeof word) {
      std::memcpy(&word, &text[at], sizeof word);
      if (!has_special_byte(word)) {
        at += sizeof word;
        continue;
      }
    }
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte < 0x20 || byte == '"' || byte == '\\') break;
    const std::size_t length = byte < 0x80 ? 1 : utf8_length(text.substr(at));
    if (length == 0) break;
    at += length;
  }
  return at;
}

void append_escape(std::string& out, char c) {
  constexpr std::string_view special = "\"\\\n\r\t\b\f";
  constexpr std::string_view letters = "\"\\nrtbf";
  if (const std::size_t at = special.find(c); at != std::string_view::npos) {
    out.append({'\\', letters[at]});
    return;
  }
  const unsigned byte = static_cast<unsigned char>(c);
  fmt::format_to(std::back_inserter(out), "\\u{:04x}", byte < 0x80 ? byte : 0xdc00 + byte);
}

void append_string_or_null(std::string& out, std::string_view text) {
  if (text.empty()) {
    out += "null";
  } else {
    append_json_string(out, text);
  }
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (true) {
    const std::size_t plain = plain_length(text);
    out += text.substr(0, plain);
    if (plain == text.size()) break;
    append_escape(out, text[plain]);
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

JsonWriter& JsonWriter::value(double number) {
  return std::isfinite(number) ? raw(fmt::to_string(number)) : null();
}

JsonWriter& JsonWriter::value(Timestamp time) {
  append_iso_time(next() += '"', time);
  return close('"');
}

JsonWriter& JsonWriter::value(const Error& error) {
  return begin_object()
      .field("category", category_name(error.code()))
      .field("code", code_name(error.code()))
      .field("level", "error")
      .field_or_null("type", error.remote_type())
      .field("message", error.message())
      .field_or_null("trace", error.trace())
      .end_object();
}

// Listings spend their time here, so the keys and punctuation are written ready-made.
JsonWriter& JsonWriter::entry_fields(const Entry& entry, bool with_size) {
  std::string& out = next();
  const auto member = [&](std::string_view start, const auto& content) {
    JsonWriter(out += start).value(content);
  };
  member(R"("path":)", entry.path);
  member(R"(,"name":)", entry.name);
  member(R"(,"relative":)", entry.relative);
  member(R"(,"type":)", type_name(entry.type));
  if (with_size) member(R"(,"size":)", entry.size);
  append_string_or_null(out += R"(,"owner":)", entry.owner);
  append_string_or_null(out += R"(,"group":)", entry.group);
  member(R"(,"permissions":)", entry.permissions.transform(permissions_text));
  member(R"(,"replication":)", entry.replication);
  member(R"(,"modified":)", entry.modified);
  return *this;
}

std::string_view type_name(EntryType type) {
  switch (type) {
    case EntryType::file:
      return "file";
    case EntryType::directory:
      return "directory";
    case EntryType::link:
      return "link";
  }
  std::unreachable();
}

std::string permissions_text(std::uint16_t mode) {
  std::string text = "rwxrwxrwx";
  for (unsigned i = 0; i < text.size(); ++i) {
    if ((mode & (0400U >> i)) == 0) text[i] = '-';
  }
  if ((mode & 04000U) != 0) text[2] = text[2] == 'x' ? 's' : 'S';
  if ((mode & 02000U) != 0) text[5] = text[5] == 'x' ? 's' : 'S';
  if ((mode & 01000U) != 0) text[8] = text[8] == 'x' ? 't' : 'T';
  return text;
}

}  // namespace howdah
