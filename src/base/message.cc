#include "base/message.h"

#include <simdjson.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "base/url_password.h"

namespace howdah {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr int max_depth = 256;
/// Twice a row's columns. Each takes many times its text in memory.
constexpr std::size_t max_keys = 200'000;

/// A token never starts with JSON's white space, so something is left of it.
std::string_view trim_end(std::string_view token) {
  while (token.back() == ' ' || token.back() == '\t' || token.back() == '\n' ||
         token.back() == '\r') {
    token.remove_suffix(1);
  }
  return token;
}

/// Appends the parser's text, with the escapes that base/json.h writes for stray bytes undone. The
/// parser gives \udc80 to \udcff as the bytes ED B2 80 to ED B3 BF.
void append_restoring_bytes(std::string& out, std::string_view text) {
  for (std::size_t at = text.find('\xed'); at != std::string_view::npos; at = text.find('\xed')) {
    const bool stray = text[at + 1] == '\xb2' || text[at + 1] == '\xb3';
    out += text.substr(0, stray ? at : at + 3);
    if (stray) out += static_cast<char>(text[at + 2] + (text[at + 1] == '\xb3' ? 0x40 : 0));
    text.remove_prefix(at + 3);
  }
  out += text;
}

/// The parser checks only what is read, and headers are printed as they came: so read everything.
void validate(ondemand::value value, int depth) {
  if (depth > max_depth) fail(ErrorCode::limit, "a message nests more than {} deep", max_depth);
  switch (value.type().value()) {
    case ondemand::json_type::object:
      for (ondemand::field field : value.get_object()) {
        std::ignore = field.unescaped_key(true).value();
        validate(field.value(), depth + 1);
      }
      break;
    case ondemand::json_type::array:
      for (auto element : value.get_array()) validate(element.value(), depth + 1);
      break;
    case ondemand::json_type::string:
      std::ignore = value.get_wobbly_string().value();
      break;
    case ondemand::json_type::number:
      std::ignore = value.get_double().value();
      break;
    case ondemand::json_type::boolean:
      std::ignore = value.get_bool().value();
      break;
    default:
      if (!value.is_null().value()) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
  }
}

/// Whether this header names a file, for the next command to act on.
bool is_path(std::string_view key, std::string_view value) {
  return (key == "path" || key == "target" || key == "trash") && !value.starts_with("http://") &&
         !value.starts_with("https://");
}

}  // namespace

/// Finds the members of a message's JSON.
class Message::Parser {
 public:
  Parser(Message& message, std::string_view body_key) : message_(&message), body_key_(body_key) {}

  void run() {
    thread_local ondemand::parser parser;
    ondemand::document document =
        parser.iterate(message_->json_.data(), message_->size_, message_->json_.size());
    for (ondemand::field field : document.get_object()) add(field, document);
    if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
  }

 private:
  void add(ondemand::field& field, ondemand::document& document) {
    if (message_->members_.size() == max_keys) {
      fail(ErrorCode::limit, "a message has more than {} keys", max_keys);
    }
    const std::string_view key = field.escaped_key();
    Member member{.key = key.contains('\\') ? keep(field.unescaped_key(true)) : locate(key)};
    member.role = role_of(message_->view(member.key));

    ondemand::value value = field.value();
    std::string_view json = trim_end(value.raw_json_token());
    member.kind = json.front();
    if (member.kind == '"') {
      const std::string_view inside = json.substr(1, json.size() - 2);
      member.text = inside.contains('\\') ? keep(value.get_wobbly_string()) : locate(inside);
    } else {
      validate(value, 1);
      json = trim_end({json.begin(), document.current_location().value()});
      member.text = locate(json);
    }
    member.whole = locate({key.begin() - 1, json.end()});
    message_->members_.push_back(member);
  }

  [[nodiscard]] Role role_of(std::string_view key) const {
    if (body_key_.empty() || !key.starts_with(body_key_)) return Role::header;
    key.remove_prefix(body_key_.size());
    if (key.empty()) return Role::body;
    return key == "_base64" ? Role::base64_body : Role::header;
  }

  [[nodiscard]] Slice locate(std::string_view part) const {
    return {.start = static_cast<std::size_t>(part.data() - message_->json_.data()),
            .length = part.size()};
  }

  Slice keep(std::string_view text) {
    const std::size_t start = message_->decoded_.size();
    append_restoring_bytes(message_->decoded_, text);
    return {.start = start, .length = message_->decoded_.size() - start, .decoded = true};
  }

  Message* message_;
  std::string_view body_key_;
};

void Message::clear() {
  size_ = 0;
  decoded_.clear();
  members_.clear();
}

void Message::parse(std::string_view json, std::string_view body_key) {
  clear();
  if (json.size() > max_message_size) {
    fail(ErrorCode::limit, "a message is longer than {}", human_size(max_message_size));
  }
  json = trim(json);
  if (!json.starts_with('{')) {
    fail(ErrorCode::bad_input, "not a message: each line must be one JSON object");
  }
  json_.resize(std::max(json_.size(), json.size() + simdjson::SIMDJSON_PADDING));
  size_ = json.copy(json_.data(), json.size());
  const Result<void> parsed = attempt([&] { Parser(*this, body_key).run(); });
  if (parsed) return;
  clear();
  if (failed_with(parsed, ErrorCode::limit)) throw Error(parsed.error());
  fail(ErrorCode::bad_input, "not a message: each line must be one JSON object ({})",
       parsed.error().message());
}

std::string_view Message::view(Slice slice) const {
  return std::string_view(slice.decoded ? decoded_ : json_).substr(slice.start, slice.length);
}

const Message::Member* Message::find(Role role, std::optional<std::string_view> key) const {
  for (const Member& member : std::views::reverse(members_)) {
    if (member.role != role || (key && view(member.key) != *key)) continue;
    return member.kind == 'n' ? nullptr : &member;
  }
  return nullptr;
}

std::optional<std::string_view> Message::header(std::string_view key) const {
  const Member* member = find(Role::header, key);
  return member != nullptr ? view(member->text) : walk(key);
}

std::optional<std::string_view> Message::walk(std::string_view key) const {
  for (auto dot = key.find('.'); dot != std::string_view::npos; dot = key.find('.', dot + 1)) {
    const Member* outer = find(Role::header, key.substr(0, dot));
    if (outer == nullptr || outer->kind != '{') continue;
    Message inner;
    inner.parse(view(outer->text), {});
    if (const auto text = inner.header(key.substr(dot + 1))) return nested_header_ = *text;
  }
  return std::nullopt;
}

std::optional<std::string_view> Message::body() {
  const Member* plain = find(Role::body, std::nullopt);
  const Member* encoded = find(Role::base64_body, std::nullopt);
  if (encoded == nullptr) return plain != nullptr ? std::optional(view(plain->text)) : std::nullopt;
  if (plain != nullptr) {
    fail(ErrorCode::bad_input, "the message has both '{}' and '{}'; keep one", view(plain->key),
         view(encoded->key));
  }
  std::optional<std::string> bytes = decode_base64(view(encoded->text));
  if (encoded->kind != '"' || !bytes) {
    fail(ErrorCode::bad_input, "'{}' is not base64", view(encoded->key));
  }
  return binary_body_ = *std::move(bytes);
}

void Message::write(JsonWriter& json, std::span<const std::string_view> replaced,
                    bool with_body) const {
  for (const Member& member : members_) {
    if (member.role != Role::header && !with_body) continue;
    const std::string_view key = view(member.key);
    if (member.role == Role::header && key == "error") continue;
    if (std::ranges::contains(replaced, key)) continue;
    const std::string_view whole = view(member.whole);
    if (member.role != Role::header || !may_hold_url_secret(whole)) {
      json.raw(whole);
    } else if (is_path(key, view(member.text))) {
      json.raw(hide_url_passwords(whole));
    } else {
      json.raw(hide_url_secrets(whole));
    }
  }
}

void Message::write_headers(JsonWriter& json, std::span<const std::string_view> replaced) const {
  write(json, replaced, false);
}

void Message::write_members(JsonWriter& json, std::span<const std::string_view> replaced) const {
  write(json, replaced, true);
}

Message Message::without_body() const {
  std::string text;
  JsonWriter json(text);
  json.begin_object();
  for (const Member& member : members_) {
    if (member.role == Role::header) json.raw(view(member.whole));
  }
  json.end_object();
  Message headers;
  headers.parse(text, {});
  return headers;
}

}  // namespace howdah
