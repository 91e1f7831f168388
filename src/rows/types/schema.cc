#include "rows/types/schema.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/number_in.h"
#include "base/text.h"

namespace howdah::rows {
namespace {

/// PostgreSQL's limit, which is the widest.
constexpr std::uint16_t max_precision = 1000;

/// For each type in the order of the enum, its spellings; ours is the first.
constexpr std::array<std::string_view, 14> spellings{
    "string,text,varchar,char,character,character varying,nvarchar,nchar,varchar2,uuid,json,jsonb",
    "boolean,bool",
    "tinyint,byte",
    "smallint,short,int2,int16",
    "int,integer,int4,int32",
    // Arrow's int8 is a byte and PostgreSQL's is eight; the wider one holds both.
    "bigint,long,int8,int64",
    "float,real,float4,float32",
    "double,double precision,float8,float64",
    "decimal,numeric,dec,number",
    "date",
    "time,time without time zone",
    "timestamp,timestamp without time zone,timestamp_ntz,datetime",
    "timestamptz,timestamp with time zone,timestamp with local time zone,timestamp_ltz",
    "binary,varbinary,bytea,blob,bytes",
};

/// `text` in lower case, with one space between words.
std::string as_words(std::string_view text) {
  const std::string lower = to_lower(text);
  std::vector<std::string_view> words = split(trim(lower), ' ');
  std::erase(words, std::string_view());
  return fmt::format("{}", fmt::join(words, " "));
}

std::optional<std::vector<std::uint32_t>> parse_numbers(std::string_view list) {
  std::vector<std::uint32_t> numbers;
  for (const std::string_view part : split(list, ',')) {
    const auto number = number_in<std::uint32_t>(trim(part));
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

/// `type` with the numbers that followed its name in brackets.
std::optional<ColumnType> with_numbers(Type type, const std::vector<std::uint32_t>& numbers) {
  if (numbers.empty()) return ColumnType{.type = type};
  if (type == Type::decimal) {
    const std::uint32_t scale = numbers.size() > 1 ? numbers[1] : 0;
    if (numbers.size() > 2 || numbers[0] == 0 || std::max(numbers[0], scale) > max_precision) {
      return std::nullopt;
    }
    return ColumnType{.type = type,
                      .precision = static_cast<std::uint16_t>(numbers[0]),
                      .scale = static_cast<std::uint16_t>(scale)};
  }
  if (numbers.size() > 1) return std::nullopt;
  constexpr std::uint32_t float32_bits = 24;
  if (type == Type::float32 && numbers[0] > float32_bits) return ColumnType{.type = Type::float64};
  // A length or a display width says nothing about how a value is stored.
  return ColumnType{.type = type};
}

/// The parts between those commas that are not in brackets.
std::vector<std::string_view> split_entries(std::string_view text) {
  std::vector<std::string_view> entries;
  std::size_t start = 0;
  bool in_brackets = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(' || text[at] == ')') in_brackets = text[at] == '(';
    if (text[at] != ',' || in_brackets) continue;
    entries.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  entries.push_back(text.substr(start));
  return entries;
}

void set_types_by_name(Columns& columns, const Schema& schema) {
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t i = 0; i < columns.count; ++i) places.emplace(columns.names[i], i);
  columns.types.resize(columns.count);
  for (std::size_t i = 0; i < schema.names.size(); ++i) {
    const auto place = places.find(schema.names[i]);
    if (place == places.end()) {
      fail(ErrorCode::usage, "--schema: there is no column '{}'; the columns are {}",
           schema.names[i], fmt::join(columns.names, ", "));
    }
    columns.types[place->second] = schema.types[i];
  }
}

}  // namespace

std::optional<ColumnType> parse_type(std::string_view name) {
  std::string words(name);
  std::optional<std::vector<std::uint32_t>> numbers(std::in_place);
  if (const std::size_t open = name.find('('); open != std::string_view::npos) {
    const std::size_t close = name.find(')', open);
    if (close == std::string_view::npos) return std::nullopt;
    numbers = parse_numbers(name.substr(open + 1, close - open - 1));
    words.replace(open, close + 1 - open, " ");
  }
  if (!numbers) return std::nullopt;
  words = as_words(words);
  for (std::size_t type = 0; type < spellings.size(); ++type) {
    if (std::ranges::contains(split(spellings[type], ','), words)) {
      return with_numbers(static_cast<Type>(type), *numbers);
    }
  }
  return std::nullopt;
}

std::string type_name(const ColumnType& type) {
  if (type.type == Type::decimal && type.precision > 0) {
    return fmt::format("decimal({},{})", type.precision, type.scale);
  }
  const std::string_view names = spellings.at(std::to_underlying(type.type));
  return std::string(names.substr(0, names.find(',')));
}

Schema parse_schema(std::string_view text) {
  Schema schema;
  if (trim(text).empty()) return schema;
  std::unordered_set<std::string_view> seen;
  for (std::string_view entry : split_entries(text)) {
    if (const std::size_t colon = entry.rfind(':'); colon != std::string_view::npos) {
      const std::string_view name = trim(entry.substr(0, colon));
      if (!seen.insert(name).second) fail(ErrorCode::usage, "--schema: '{}' comes twice", name);
      schema.names.emplace_back(name);
      entry.remove_prefix(colon + 1);
    }
    const std::optional<ColumnType> type = parse_type(entry);
    if (!type) {
      fail(ErrorCode::usage,
           "--schema: '{}' is not a type; write NAME:TYPE or TYPE, with string, boolean, tinyint, "
           "smallint, int, bigint, float, double, decimal(P,S), date, time, timestamp, timestamptz "
           "or binary",
           trim(entry));
    }
    schema.types.push_back(*type);
  }
  if (!schema.names.empty() && schema.names.size() != schema.types.size()) {
    fail(ErrorCode::usage, "--schema: give a name with every type, or with none");
  }
  return schema;
}

Columns with_schema(Columns columns, const Schema& schema) {
  if (schema.types.empty()) return columns;
  if (!schema.names.empty() && !columns.names.empty()) {
    set_types_by_name(columns, schema);
    return columns;
  }
  if (columns.count != 0 && columns.count != schema.types.size()) {
    fail(ErrorCode::usage, "--schema has {} types, but the rows have {} columns",
         schema.types.size(), columns.count);
  }
  columns.count = schema.types.size();
  columns.types = schema.types;
  if (columns.names.empty()) columns.names = schema.names;
  return columns;
}

void check_same_types(const Columns& columns, const Columns& others, std::string_view name,
                      std::string_view others_name) {
  const auto [its, other] = std::ranges::mismatch(columns.types, others.types);
  if (its == columns.types.end() || other == others.types.end()) return;
  const std::size_t index = its - columns.types.begin();
  fail(ErrorCode::bad_input, "{}: its column '{}' is {}, but in {} it is {}", name,
       columns.names.empty() ? std::to_string(index + 1) : columns.names[index], type_name(*its),
       others_name, type_name(*other));
}

}  // namespace howdah::rows
