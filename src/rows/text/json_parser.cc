// JSON Lines as rows. A string gives its text; a number, a boolean and a nested value give their
// JSON exactly as it is written.

#include <simdjson.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "rows/bytes/buffer.h"
#include "rows/text/parser.h"
#include "rows/types/json_literal.h"

namespace howdah::rows {
namespace {

namespace json = simdjson::ondemand;

static_assert(padding >= simdjson::SIMDJSON_PADDING);

/// By JSON's grammar alone, so that a number of any size or precision passes.
bool is_number(std::string_view text) { return is_json_literal(Type::decimal, text); }

/// simdjson checks only what is visited, so nested values are visited too.
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
Value read_value(json::value value, bool has_escapes = true) {
  constexpr int max_depth = 500;
  if (value.current_depth() > max_depth) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
  std::string_view text;
  const json::json_type type = value.type();
  if (type == json::json_type::string && !has_escapes) {
    const std::string_view token = value.raw_json_token();
    value.get_raw_json_string().value();
    text = token.substr(1, token.rfind('"') - 1);
  } else if (type == json::json_type::string) {
    text = value.get_string();
  } else if (type == json::json_type::object) {
    json::object object = value.get_object();
    for (auto member : object) read_value(member.value());
    object.reset().value();
    text = trim(object.raw_json().value());
  } else if (type == json::json_type::array) {
    json::array array = value.get_array();
    for (auto element : array) read_value(element.value());
    array.reset().value();
    text = trim(array.raw_json().value());
  } else {
    text = trim(value.raw_json_token());
    if (text == "null") return {.data = nullptr, .size = 0};
    if (!is_number(text) && text != "true" && text != "false") {
      throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    }
  }
  return {.data = text.data(), .size = text.size()};
}

/// Calls `member(key, value)` for an object, or `element(value)` for an array, which `line` must
/// be.
void read_line(json::parser& parser, std::string_view line, std::size_t offset, auto member,
               auto element) {
  try {
    json::document document = parser.iterate(line.data(), line.size(), line.size() + padding);
    const bool has_escapes = line.contains('\\');
    if (document.type() == json::json_type::object) {
      for (json::field field : document.get_object()) {
        const std::string_view key =
            has_escapes ? field.unescaped_key().value() : field.escaped_key();
        member(key, read_value(field.value(), has_escapes));
      }
    } else {
      for (auto value : document.get_array()) element(read_value(value.value(), has_escapes));
    }
    if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
  } catch (const simdjson::simdjson_error& error) {
    throw BadRow(offset, fmt::format("jsonl needs one whole JSON object or array on each line ({})",
                                     error.what()));
  }
}

class JsonRowReader {
 public:
  explicit JsonRowReader(const Columns& columns) : columns_(columns), row_(columns.count) {
    for (const std::string& name : columns.names) places_.emplace(name, places_.size());
  }

  /// Valid until the next call.
  std::span<const Value> read(std::string_view line, std::size_t offset) {
    std::ranges::fill(row_, Value{.data = nullptr, .size = 0});
    given_.assign(row_.size(), false);
    std::size_t count = 0;
    read_line(
        parser_, line, offset,
        [&](std::string_view key, Value value) { row_[place_of(key, count++, offset)] = value; },
        [&](Value value) {
          if (count < row_.size()) row_[count] = value;
          ++count;
        });
    if (trim(line).starts_with('[') && count != row_.size()) {
      refuse_width(offset, count, row_.size());
    }
    return row_;
  }

 private:
  std::size_t place_of(std::string_view key, std::size_t place, std::size_t offset) {
    if (place >= columns_.names.size() || columns_.names[place] != key) {
      const auto found = places_.find(key);
      if (found == places_.end()) {
        throw BadRow(offset, fmt::format("the key '{}' is not among the columns; name them all "
                                         "with --columns",
                                         key));
      }
      place = found->second;
    }
    if (given_[place]) throw BadRow(offset, fmt::format("the key '{}' comes twice", key));
    given_[place] = true;
    return place;
  }

  const Columns& columns_;
  std::unordered_map<std::string_view, std::size_t> places_;
  json::parser parser_;
  std::vector<Value> row_;
  std::vector<bool> given_;
};

}  // namespace

FirstRow parse_first_json_row(std::string_view text) {
  const std::string_view line = line_at(text, 0);
  FirstRow row{.has_keys = trim(line).starts_with('{'),
               .length = after_line_end(text, line.size())};
  const auto add = [&](std::string_view key, Value /*value*/) {
    if (row.fields.size() == max_columns) refuse_too_many_columns();
    row.fields.emplace_back(key);
  };
  json::parser parser;
  read_line(parser, line, 0, add, [&](Value value) { add("", value); });
  return row;
}

Parsed parse_json_rows(const Columns& columns, std::string_view text, std::uint64_t limit,
                       const BatchSink& sink) {
  JsonRowReader reader(columns);
  Parsed parsed;
  while (parsed.length < text.size() && parsed.rows < limit) {
    const auto offset = static_cast<std::uint32_t>(parsed.length);
    const std::string_view line = line_at(text, offset);
    parsed.length = after_line_end(text, offset + line.size());
    if (trim(line).empty()) continue;
    sink({.values = reader.read(line, offset), .offsets = {&offset, 1}, .bytes = line.size()});
    ++parsed.rows;
  }
  return parsed;
}

}  // namespace howdah::rows
