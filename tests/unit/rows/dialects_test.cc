#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <random>

#include "rows/text/scanner.h"
#include "support/errors.h"
#include "unit/rows/tables.h"

namespace howdah::rows {
namespace {

using namespace std::string_literals;

Layout usual(Syntax syntax) { return make_layout(syntax, {}, {}); }

std::string written(const Table& table, const Layout& layout, std::vector<ColumnType> types = {}) {
  const Formatter formatter(layout, {.count = table.front().size(), .types = std::move(types)});
  Buffer out;
  for (const Row& row : table) {
    std::vector<Buffer> texts;
    std::vector<Value> values;
    std::size_t bytes = 0;
    for (const std::optional<std::string>& value : row) {
      Buffer& text = texts.emplace_back(value.value_or(""));
      values.push_back({.data = value ? text.data() : nullptr, .size = text.size()});
      bytes += text.size();
    }
    const std::uint32_t offset = 0;
    formatter.append({.values = values, .offsets = {&offset, 1}, .bytes = bytes}, out);
  }
  return std::string(out.view());
}

/// Runs of backslashes and quotes fall on every place in the scanner's blocks.
Table awkward_table(std::mt19937& random) {
  const std::vector<std::string> pieces{
      "a",      ",",    ";", "'",         "\"",  "\\",   "\\\\\\", "\n",   "\r",
      "\t",     "\x01", "[", "\x1a",      "\\N", "NULL", "null",   "x\0"s, "\xef\xbb\xbf",
      "{\"k\"", "é",    " ", "0123456789"};
  Table table(1 + (random() % 30), Row(1 + (random() % 4)));
  for (Row& row : table) {
    for (std::optional<std::string>& value : row) {
      if (random() % 6 == 0) continue;
      value.emplace(random() % 20 == 0 ? random() % 140 : 0, '\\');
      for (std::size_t count = random() % 4; count > 0; --count) {
        *value += pieces[random() % pieces.size()];
      }
    }
  }
  table.front().front() = "a first value that is long enough to be text";
  return table;
}

TEST(Dialects, WithEscapesHoldEveryValue) {
  for (const std::int64_t target : scanner_targets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (unsigned seed = 0; seed < 300; ++seed) {
      std::mt19937 random(seed);
      const Table table = awkward_table(random);
      for (const Layout& layout :
           {usual(Syntax::sqoop2), make_layout(Syntax::sqoop2, {"", ";"}, {"", "\\N"}),
            make_layout(Syntax::sqoop2, {}, {"", ""}),
            make_layout(Syntax::escaped, {"", ","}, {})}) {
        const std::vector<ColumnType> types(seed % 2 == 0 ? 0 : table.front().size());
        const ReadOptions options{.layout = layout, .chunk_size = 1 + (random() % 500)};
        EXPECT_EQ(read_table(reader_of(written(table, layout, types), options)), table) << seed;
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Dialects, WithoutEscapesHoldARowOrRefuseIt) {
  std::size_t held = 0;
  std::size_t refused = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const Layout layout = usual(seed % 2 == 0 ? Syntax::hive : Syntax::sqoop1);
    for (const Row& row : awkward_table(random)) {
      const Result<std::string> text = attempt([&] { return written({row}, layout); });
      ++(text ? held : refused);
      if (!text || text->contains('\0')) continue;
      EXPECT_EQ(read_table(reader_of(*text, {.layout = layout})), Table{row}) << seed;
    }
  }
  EXPECT_GT(held, 300);
  EXPECT_GT(refused, 300);
}

std::optional<std::string> read_as(Syntax syntax, Type type, const std::string& field) {
  TableReader reader = reader_of(field + '\n', {.layout = usual(syntax)});
  reader.read_as({{.type = type}});
  return read_table(std::move(reader)).at(0).at(0);
}

struct Case {
  Syntax syntax;
  Type type;
  std::optional<std::string> value;
  std::string field;
};

TEST(TypeForms, AreTheDialectsOwnInBothDirections) {
  using enum Syntax;
  for (const Case& each : std::vector<Case>{
           {sqoop2, Type::text, "12", "'12'"},
           {sqoop2, Type::text, std::nullopt, "NULL"},
           {sqoop2, Type::int32, "-12", "-12"},
           {sqoop2, Type::float64, "-Infinity", "-Infinity"},
           {sqoop2, Type::decimal, "12.50", "12.50"},
           {sqoop2, Type::boolean, "false", "false"},
           {sqoop2, Type::date, "2027-01-02", "'2027-01-02'"},
           {sqoop2, Type::time, "07:11:00", "'07:11:00.000'"},
           {sqoop2, Type::timestamp, "2027-01-02 07:11:00.5", "'2027-01-02 07:11:00.500'"},
           {sqoop2, Type::timestamp, "infinity", "'infinity'"},
           {sqoop2, Type::timestamp_tz, "2027-01-02 07:11:00.123456+00",
            "'2027-01-02 07:11:00.123456+0000'"},
           {sqoop2, Type::timestamp_tz, "0044-03-15 12:00:00+00 BC", "'0044-03-15 12:00:00+00 BC'"},
           {sqoop2, Type::binary, "\\x00270a4180ff", "'\\0\\'\\nA\u0080ÿ'"},
           {sqoop2, Type::binary, "\\x", "''"},
           {sqoop2, Type::binary, "\\x4e554c4c", "'NULL'"},
           {sqoop1, Type::text, "", ""},
           {sqoop1, Type::binary, "\\x01ab", "01 ab"},
           {sqoop1, Type::binary, "\\x", ""},
           {sqoop1, Type::timestamp, "2027-01-02 07:11:00", "2027-01-02 07:11:00.0"},
           {hive, Type::binary, "\\x00ff10", "AP8Q"}}) {
    EXPECT_EQ(written({{each.value}}, usual(each.syntax), {{.type = each.type}}),
              each.field + '\n');
    EXPECT_EQ(read_as(each.syntax, each.type, each.field), each.value);
  }
}

TEST(TypeForms, ReadTheOtherSpellings) {
  using enum Syntax;
  for (const Case& each : std::vector<Case>{
           {sqoop2, Type::boolean, "true", "TRUE"},
           {sqoop2, Type::boolean, "false", "0"},
           {sqoop2, Type::decimal, "-0.000000150", "-1.50E-7"},
           {sqoop2, Type::decimal, "0.00000000", "0E-8"},
           {sqoop2, Type::decimal, "1200", "1.2E+3"},
           {sqoop2, Type::timestamp_tz, "2026-12-31 19:41:00+00", "'2027-01-01 01:11:00+0530'"},
           {sqoop2, Type::timestamp_tz, "2028-02-29 07:00:00.1+00",
            "'2028-02-28 23:00:00.100-0800'"},
           {sqoop2, Type::timestamp_tz, "2027-02-30 01:00:00+0100", "'2027-02-30 01:00:00+0100'"},
           {sqoop1, Type::boolean, "true", "Yes"},
           {sqoop1, Type::int32, std::nullopt, ""}}) {
    EXPECT_EQ(read_as(each.syntax, each.type, each.field), each.value);
  }
  EXPECT_FAILS(bad_input, "line 1: the value in column 1 is not true or false",
               read_as(sqoop1, Type::boolean, "maybe"));
  EXPECT_FAILS(bad_input, "Latin-1", read_as(sqoop2, Type::binary, "'€'"));
  EXPECT_FAILS(bad_input, "hexadecimal", read_as(sqoop1, Type::binary, "externalLob(lf)"));
}

/// One batch of one column, from a source that is not text.
class ValueSource final : public RowSource {
 public:
  [[nodiscard]] const Columns& columns() const override { return columns_; }
  std::unique_ptr<Lot> next(std::unique_ptr<Lot> /*used*/) override {
    return std::exchange(given_, true) ? nullptr : std::make_unique<Values>();
  }

 private:
  struct Values final : Lot {
    std::uint64_t decode(std::uint64_t /*limit*/, const BatchSink& sink) override {
      Buffer text("a,b");
      const std::vector<Value> values{{text.data(), 1}, {text.data(), 3}, {text.data() + 2, 1}};
      const std::vector<std::uint32_t> offsets{0, 1, 2};
      sink({.values = values, .offsets = offsets, .bytes = 5});
      return values.size();
    }
    [[nodiscard]] Error locate(const BadRow& bad) const override {
      return bad.about(fmt::format("a, row 1, row {}", 41 + bad.offset()));
    }
    [[nodiscard]] Extent extent() const override { return {}; }
  };

  Columns columns_{.count = 1};
  bool given_ = false;
};

TEST(Rejects, ComeFromAnyLot) {
  ValueSource source;
  const auto format = make_text_format({.layout = usual(Syntax::sqoop1)}, source.columns());
  std::string out;
  const auto writer = format->start_file([&](std::string_view bytes) { out += bytes; });
  std::vector<Reject> rejects;
  convert(source, *format, {.reject = [&](Reject row) { rejects.push_back(std::move(row)); }},
          [&](Pack& pack, std::uint64_t /*position*/) { writer->write(pack); });
  EXPECT_EQ(out, "a\nb\n");
  ASSERT_EQ(rejects.size(), 1);
  EXPECT_EQ(rejects[0].file, "a, row 1");
  EXPECT_EQ(rejects[0].position, 42);
  EXPECT_EQ(rejects[0].text, R"(["a,b"])");
}

TEST(Rejects, DependOnNeitherChunksNorThreads) {
  const std::vector<std::string> good{"1,a,x", "2,\"b\nc\",x", "3,\"d\"\"\",x"};
  const std::vector<std::string> bad{"4", "5,\"e\"f,x", "6,\"g\nh\",x,x,x", " "};
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const std::uint64_t limit = seed % 2 == 0 ? all_rows : 2 + (random() % 20);
    std::string text = "0,a,x\n";
    std::string kept = text;
    std::vector<std::pair<std::uint64_t, std::string>> expected;
    for (std::uint64_t row = 0, rows = 1; row < 40; ++row) {
      const bool is_bad = random() % 3 == 0;
      const std::string& line = is_bad ? bad[random() % bad.size()] : good[random() % good.size()];
      if (is_bad && rows < limit) expected.emplace_back(1 + count_lines(text), line);
      if (!is_bad && rows++ < limit) kept += line + '\n';
      text += line + (random() % 2 == 0 ? "\n" : "\r\n");
    }
    std::vector<std::pair<std::uint64_t, std::string>> rejects;
    const auto reject = [&](const Reject& row) {
      rejects.emplace_back(row.position.value_or(0), row.text.value_or(""));
    };
    EXPECT_EQ(rewrite(text, {.chunk_size = 1 + (random() % 200)}, {},
                      {.limit = limit, .threads = 4, .reject = reject}),
              kept);
    EXPECT_EQ(rejects, expected) << seed;
  }
}

}  // namespace
}  // namespace howdah::rows
