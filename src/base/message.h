#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace howdah {

/// The longest line that is read as a message.
inline constexpr std::size_t max_message_size = std::size_t{64} << 20U;

/// One JSON object. Its body is its content, and every other key is a header. Headers keep their
/// order and their exact JSON text. Where a key comes twice, the last one counts.
class Message {
 public:
  /// A message without headers or body.
  Message() = default;
  /// Throws as `parse` does.
  explicit Message(std::string_view json) { parse(json); }

  /// Replaces the content and reuses the memory. The body is under `body_key`, or under that name
  /// with "_base64" added; with an empty `body_key` every key is a header. Throws `bad_input` or
  /// `limit`, and is then empty.
  void parse(std::string_view json, std::string_view body_key = "body");
  void clear();

  /// The object as it came in.
  [[nodiscard]] std::string_view json() const { return {json_.data(), size_}; }

  /// A header as text: a string's characters, or any other value's JSON. `key` is looked for as it
  /// is written, then as a dotted walk into nested objects. Nothing if it is missing or null.
  /// Valid until this message is next changed or walked into.
  [[nodiscard]] std::optional<std::string_view> header(std::string_view key) const;

  /// A string's characters, another value's JSON, or the decoded base64. Nothing if it is missing
  /// or null. Valid until this message is next changed. Throws `bad_input`.
  [[nodiscard]] std::optional<std::string_view> body();

  /// Writes the headers into an open object, without `replaced` and without `error`, which always
  /// describes an earlier run.
  void write_headers(JsonWriter& json, std::span<const std::string_view> replaced) const;
  /// As `write_headers`, with the body.
  void write_members(JsonWriter& json, std::span<const std::string_view> replaced) const;

  [[nodiscard]] Message without_body() const;

  /// Where it stood in its input, from 1; 0 if it came from nowhere.
  [[nodiscard]] std::size_t line() const { return line_; }
  void set_line(std::size_t line) { line_ = line; }

 private:
  class Parser;
  enum class Role : char { header, body, base64_body };

  /// Part of `json_`, or of `decoded_`.
  struct Slice {
    std::size_t start = 0;
    std::size_t length = 0;
    bool decoded = false;
  };
  struct Member {
    Slice whole;
    Slice key;
    Slice text;
    /// The first character of the value's JSON.
    char kind = 0;
    Role role = Role::header;
  };

  [[nodiscard]] std::string_view view(Slice slice) const;
  [[nodiscard]] const Member* find(Role role, std::optional<std::string_view> key) const;
  [[nodiscard]] std::optional<std::string_view> walk(std::string_view key) const;
  void write(JsonWriter& json, std::span<const std::string_view> replaced, bool with_body) const;

  /// `size_` bytes of JSON, then the padding that the parser reads past the end.
  std::string json_;
  std::size_t size_ = 0;
  std::string decoded_;
  std::vector<Member> members_;
  std::string binary_body_;
  mutable std::string nested_header_;
  std::size_t line_ = 0;
};

}  // namespace howdah
