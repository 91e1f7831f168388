#include "rows/database/mark.h"

#include <charconv>

#include "base/error.h"
#include "base/json.h"
#include "base/message.h"
#include "base/text.h"
#include "rows/types/schema.h"

namespace howdah::rows::database {
namespace {

constexpr int version = 1;
constexpr std::size_t digest_size = sizeof(std::uint64_t);

void write_ties(JsonWriter& json, std::string_view name, const Ties& ties) {
  std::string bytes;
  for (const std::uint64_t digest : ties.digests) {
    for (std::size_t at = 0; at < digest_size; ++at) bytes += static_cast<char>(digest >> (8 * at));
  }
  json.key(name).begin_object().field("count", ties.count).field("digests", encode_base64(bytes));
  json.end_object();
}

[[noreturn]] void refuse(std::string_view key) {
  fail(ErrorCode::corrupt, "the incremental mark has no valid \"{}\"", key);
}

std::string member(const Message& json, std::string_view key) {
  const std::optional<std::string_view> text = json.header(key);
  if (!text) refuse(key);
  return std::string(*text);
}

Ties read_ties(const Message& json, const std::string& name) {
  Ties ties;
  const std::string count = member(json, name + ".count");
  const std::optional<std::string> bytes = decode_base64(member(json, name + ".digests"));
  if (std::from_chars(count.data(), count.data() + count.size(), ties.count).ec != std::errc() ||
      !bytes || (!bytes->empty() && bytes->size() != ties.count * digest_size)) {
    refuse(name);
  }
  ties.digests.resize(bytes->size() / digest_size);
  for (std::size_t at = 0; at < ties.digests.size() * digest_size; ++at) {
    const std::uint64_t byte = static_cast<unsigned char>((*bytes)[at]);
    ties.digests[at / digest_size] |= byte << (8 * (at % digest_size));
  }
  return ties;
}

}  // namespace

std::string format_mark(const Mark& mark) {
  std::string text;
  JsonWriter json(text);
  json.begin_object()
      .field("version", version)
      .field("database", mark.database)
      .field("source", mark.source)
      .field("column", mark.column);
  if (mark.value) {
    json.field("type", type_name(ColumnType{.type = mark.value->type}))
        .field("value", mark.value->text);
  }
  json.field("key", mark.key);
  write_ties(json, "at_value", mark.at_value);
  write_ties(json, "nulls", mark.nulls);
  json.end_object().end_line();
  return text;
}

Mark parse_mark(std::string_view text) {
  Message json;
  if (!attempt([&] { json.parse(trim(text)); })) refuse("version");
  if (const std::string found = member(json, "version"); found != std::to_string(version)) {
    fail(ErrorCode::unsupported, "the incremental mark has version {}; use a newer howdah", found);
  }
  Mark mark{.database = member(json, "database"),
            .source = member(json, "source"),
            .column = member(json, "column"),
            .key = member(json, "key"),
            .at_value = read_ties(json, "at_value"),
            .nulls = read_ties(json, "nulls")};
  if (json.header("type")) {
    const std::optional<ColumnType> type = parse_type(member(json, "type"));
    if (!type) refuse("type");
    mark.value = Scalar{.text = member(json, "value"), .type = type->type};
  }
  return mark;
}

}  // namespace howdah::rows::database
