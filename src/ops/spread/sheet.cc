#include "ops/spread/sheet.h"

#include <utility>

#include "base/text.h"

namespace howdah::spread {
namespace {

std::optional<std::int64_t> milliseconds_of(std::optional<Timestamp> time) {
  return time.transform([](Timestamp at) -> std::int64_t { return at.time_since_epoch().count(); });
}

std::optional<Timestamp> read_time(const Line& line, std::string_view key) {
  return line.number_if_any<std::int64_t>(key).transform(
      [](std::int64_t count) { return Timestamp(std::chrono::milliseconds(count)); });
}

template <class Enum>
unsigned number_of(Enum value) {
  return std::to_underlying(value);
}

}  // namespace

std::string Line::text(std::string_view key) const {
  const std::optional<std::string_view> value = message_.header(key);
  if (!value) refuse(key);
  return std::string(*value);
}

void Line::refuse(std::string_view key) {
  fail(ErrorCode::bad_input, "a line of the job lacks a proper \"{}\"", key);
}

Sheet::Sheet(std::string_view text) {
  for (const std::string_view json : split(text, '\n')) {
    if (json.empty()) continue;
    Line line(json);
    std::vector<Line>& like_it = lines_[line.text("is")];
    like_it.push_back(std::move(line));
  }
}

std::span<const Line> Sheet::all(std::string_view kind) const {
  const auto found = lines_.find(kind);
  return found == lines_.end() ? std::span<const Line>() : found->second;
}

const Line& Sheet::one(std::string_view kind) const {
  const std::span<const Line> lines = all(kind);
  if (lines.size() != 1) {
    fail(ErrorCode::bad_input, "one \"{}\" line was expected, but {} came", kind, lines.size());
  }
  return lines.front();
}

JsonWriter SheetWriter::add(std::string_view kind) {
  if (!text_.empty()) text_ += "}\n";
  JsonWriter json(text_);
  json.begin_object().field("is", kind);
  return json;
}

void write_options(SheetWriter& sheet, std::string_view kind, const OptionValues& values) {
  for (const auto& [name, texts] : values) {
    for (const std::string& text : texts) sheet.add(kind).field("name", name).field("value", text);
  }
}

OptionValues read_options(const Sheet& sheet, std::string_view kind) {
  OptionValues values;
  for (const Line& line : sheet.all(kind)) values[line.text("name")].push_back(line.text("value"));
  return values;
}

void write_columns(SheetWriter& sheet, const rows::Columns& columns) {
  sheet.add("columns").field("count", columns.count);
  for (const std::string& name : columns.names) sheet.add("name").field("name", name);
  for (const rows::ColumnType& type : columns.types) {
    sheet.add("type")
        .field("type", number_of(type.type))
        .field("precision", type.precision)
        .field("scale", type.scale);
  }
}

rows::Columns read_columns(const Sheet& sheet) {
  rows::Columns columns{.count = sheet.one("columns").number("count")};
  for (const Line& line : sheet.all("name")) columns.names.push_back(line.text("name"));
  for (const Line& line : sheet.all("type")) {
    columns.types.push_back({.type = rows::Type{line.number<std::uint8_t>("type")},
                             .precision = line.number<std::uint16_t>("precision"),
                             .scale = line.number<std::uint16_t>("scale")});
  }
  return columns;
}

void write_entry(JsonWriter line, const Entry& entry) {
  line.field("type", number_of(entry.type))
      .field("size", entry.size)
      .field("owner", entry.owner)
      .field("group", entry.group)
      .field("permissions", entry.permissions)
      .field("replication", entry.replication)
      .field("modified", milliseconds_of(entry.modified))
      .field("id", entry.id)
      .field("version", entry.version)
      .field("accessed", milliseconds_of(entry.accessed))
      .field("block_size", entry.block_size)
      .field("has_acl", entry.has_acl);
}

Entry read_entry(const Line& line) {
  return {.type = EntryType{line.number<std::uint8_t>("type")},
          .size = line.number("size"),
          .owner = line.text("owner"),
          .group = line.text("group"),
          .permissions = line.number_if_any<std::uint16_t>("permissions"),
          .replication = line.number_if_any<std::uint16_t>("replication"),
          .modified = read_time(line, "modified"),
          .id = line.number("id"),
          .version = line.text("version"),
          .accessed = read_time(line, "accessed"),
          .block_size = line.number("block_size"),
          .has_acl = line.flag("has_acl")};
}

Error read_error(const Line& line) {
  const Line error(line.text("error"));
  const auto text = [&](std::string_view key) { return error.has(key) ? error.text(key) : ""; };
  ErrorCode code = ErrorCode::io;
  for (std::uint8_t each = 0; each <= std::to_underlying(ErrorCode::cancelled); ++each) {
    if (code_name(ErrorCode{each}) == text("code")) code = ErrorCode{each};
  }
  return {code, text("message"), text("type"), text("trace")};
}

}  // namespace howdah::spread
