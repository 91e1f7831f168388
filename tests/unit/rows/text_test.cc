#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <random>

#include "rows/text/scanner.h"
#include "support/errors.h"
#include "unit/rows/tables.h"

namespace howdah::rows {
namespace {

using namespace std::string_literals;

/// What a text means, worked out one byte at a time: its rows, or the line of its first fault.
class Reference {
 public:
  Reference(std::string text, const Layout& layout) : text_(std::move(text)), layout_(layout) {
    std::size_t blanks = 0;
    while (at_ < text_.size()) {
      const std::size_t first_line = line_;
      const bool is_blank = at_line_end();
      Row row{field()};
      while (bad_line == 0 && at_ < text_.size() && text_[at_] == layout_.delimiter) {
        ++at_;
        row.push_back(field());
      }
      if (bad_line != 0) return;
      if (at_ < text_.size() && take() == '\r' && text_[at_] == '\n') take();
      if (is_blank && table.empty()) ++blanks;
      if (is_blank && (table.empty() || table.front().size() > 1)) continue;
      if (table.empty() && row.size() == 1) table.assign(blanks, {plain("")});
      if (!table.empty() && row.size() != table.front().size()) bad_line = first_line;
      if (bad_line != 0) return;
      table.push_back(row);
    }
    if (table.empty()) table.assign(blanks, {plain("")});
  }

  Table table;
  std::size_t bad_line = 0;

 private:
  [[nodiscard]] bool at_line_end() const { return text_[at_] == '\n' || text_[at_] == '\r'; }
  [[nodiscard]] bool at_field_end() const {
    return at_ == text_.size() || at_line_end() || text_[at_] == layout_.delimiter;
  }
  [[nodiscard]] std::optional<std::string> plain(const std::string& text) const {
    return text == layout_.null_text ? std::nullopt : std::optional(text);
  }

  char take() {
    const char byte = text_[at_++];
    if (byte == '\n' || (byte == '\r' && text_[at_] != '\n')) ++line_;
    return byte;
  }

  std::optional<std::string> field() {
    std::string value;
    if (text_[at_] != '"') {
      while (!at_field_end()) value += take();
      return plain(value);
    }
    const std::size_t opened = line_;
    for (take(); at_ < text_.size();) {
      const char byte = take();
      if (byte == '"' && text_[at_] != '"') {
        if (!at_field_end()) bad_line = line_;
        return value;
      }
      value += byte == '"' ? take() : byte;
    }
    bad_line = opened;
    return value;
  }

  std::string text_;
  Layout layout_;
  std::size_t at_ = 0;
  std::size_t line_ = 1;
};

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

  std::optional<std::string> value() {
    static const std::vector<std::string> pieces{"a",
                                                 "007",
                                                 ",",
                                                 ";",
                                                 "\"",
                                                 "\"\"",
                                                 "\n",
                                                 "\r",
                                                 "\r\n",
                                                 "\t",
                                                 "\\",
                                                 "\\N",
                                                 "é",
                                                 " ",
                                                 "1e5",
                                                 "\xef\xbb\xbf",
                                                 "NULL",
                                                 "|",
                                                 "x\0y"s,
                                                 "a long null text",
                                                 std::string(61, 'x')};
    if (below(6) == 0) return std::nullopt;
    std::string text;
    for (std::size_t count = below(4); count > 0; --count) text += pick(pieces);
    return text;
  }

  Table table(std::size_t rows) {
    Table table(rows, Row(1 + below(4)));
    for (Row& row : table) std::ranges::generate(row, [this] { return value(); });
    return table;
  }

  Layout csv_layout() {
    return {.delimiter = pick<char>({',', ';', '\t'}),
            .null_text = pick<std::string>({"", "", "\\N", "NULL", "a long null text"})};
  }

  /// With any line ends, and with quotes also where none are needed.
  std::string csv(const Table& table, const Layout& layout) {
    std::string text;
    for (const Row& row : table) {
      for (const std::optional<std::string>& value : row) {
        text += value ? field(*value, layout) : layout.null_text;
        text += layout.delimiter;
      }
      text.pop_back();
      text += text.empty() || text.ends_with('\r') ? "\r" : pick<std::string>({"\n", "\r\n", "\r"});
    }
    return text;
  }

 private:
  std::string field(const std::string& value, const Layout& layout) {
    const bool may_be_bare =
        value != layout.null_text && !value.starts_with('"') && !value.starts_with('\xef') &&
        value.find_first_of({layout.delimiter, '\r', '\n'}) == std::string::npos;
    if (may_be_bare && below(3) > 0) return value;
    std::string quoted = "\"";
    for (const char byte : value) quoted.append(byte == '"' ? 2 : 1, byte);
    return quoted + '"';
  }

  std::mt19937 random_;
};

class OnEveryTarget : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(Scanner, OnEveryTarget, testing::ValuesIn(scanner_targets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST_P(OnEveryTarget, EveryChunkSizeGivesEveryRowOnce) {
  for (unsigned seed = 0; seed < 25; ++seed) {
    Dice dice(seed);
    const Layout layout = dice.csv_layout();
    const Table table = dice.table(1 + dice.below(8));
    const std::string text = dice.csv(table, layout);
    ASSERT_EQ(Reference(text, layout).table, table) << seed;
    for (std::size_t size = 1; size <= text.size() + 1; ++size) {
      ASSERT_EQ(read_table(reader_of(text, {.layout = layout, .chunk_size = size})), table)
          << "seed " << seed << ", chunks of " << size;
    }
  }
}

TEST_P(OnEveryTarget, DamagedTextGivesTheReferencesRowsOrItsLine) {
  std::size_t refused = 0;
  for (unsigned seed = 0; seed < 2500; ++seed) {
    Dice dice(seed);
    const Layout layout = dice.csv_layout();
    std::string text = "h" + dice.csv(dice.table(1 + dice.below(12)), layout);
    text.insert(dice.below(text.size()), 1, dice.pick<char>({'"', '"', '\n', '\r', 'z', ','}));
    if (dice.below(4) == 0) text.resize(1 + dice.below(text.size()));
    const Reference expected(text, layout);
    const ReadOptions options{.layout = layout, .chunk_size = 1 + dice.below(300)};
    const std::size_t step = 1 + dice.below(100);
    const auto read = [&] { return read_table(reader_of(text, options, step)); };
    if (expected.bad_line == 0) {
      ASSERT_EQ(read(), expected.table) << seed;
    } else {
      ASSERT_TRUE(
          fails_with(ErrorCode::bad_input, fmt::format("in, line {}:", expected.bad_line), read))
          << seed << ": " << testing::PrintToString(text);
      ++refused;
    }
  }
  EXPECT_GT(refused, 500);
  EXPECT_LT(refused, 2000);
}

TEST_P(OnEveryTarget, ValuesSurviveEveryFormatInParallel) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Dice dice(seed);
    const Layout from = dice.csv_layout();
    const Table table = dice.table(seed % 8 == 0 ? 1500 : 30);
    const std::string text = dice.csv(table, from);
    for (const Layout& to : {dice.csv_layout(), make_layout(Syntax::escaped, {}, {}),
                             make_layout(Syntax::json, {}, {})}) {
      const std::size_t size = 1 + dice.below(2 * text.size() / (1 + dice.below(20)));
      const std::string out =
          rewrite(text, {.layout = from, .chunk_size = size}, to, {.threads = 4});
      ASSERT_EQ(read_table(reader_of(out, {.layout = to, .chunk_size = size})), table) << seed;
      if (to.syntax == Syntax::quoted) {
        ASSERT_EQ(Reference(out, to).table, table) << seed;
      }
    }
  }
}

TEST(Convert, StopsAtAnyLimitAndIgnoresWhatFollows) {
  std::string text;
  for (int row = 0; row < 20; ++row) text += fmt::format("{:02},x\n", row);
  for (const std::size_t size : {1, 12, 1000}) {
    for (std::size_t limit = 0; limit <= 20; ++limit) {
      EXPECT_EQ(rewrite(text + "bad\n\"", {.chunk_size = size}, {}, {.limit = limit, .threads = 3}),
                text.substr(0, limit * 5));
    }
  }
}

TEST(Convert, ReportsTheFirstOfManyFaults) {
  std::string text = "a,b\n\"c\nd\",e\n";
  for (int row = 0; row < 200; ++row) text += "1,2,3\n";
  EXPECT_FAILS(bad_input, "in, line 4: the row has 3 fields",
               rewrite(text, {.chunk_size = 1}, {}, {.threads = 8}));
}

TEST(Limits, ARowIsReadUpToTheLimitAndNoFurther) {
  const std::string longest = std::string(max_row_bytes - 1, 'x') + '\n';
  EXPECT_EQ(rewrite("a\n" + longest + "b\n", {}, {}).size(), max_row_bytes + 4);
  EXPECT_FAILS(limit, "in, line 2: the row is longer than 64", rewrite("a\nx" + longest, {}, {}));
  EXPECT_FAILS(limit, "is a quote not closed?", rewrite("a\n\"" + longest + longest, {}, {}));
  EXPECT_FAILS(limit, "line 1: once written", rewrite(longest, {}, {.syntax = Syntax::json}));
}

TEST(Limits, ColumnsAreReadUpToTheLimitAndNoFurther) {
  const std::string widest = std::string(max_columns - 1, ',') + '\n';
  EXPECT_EQ(rewrite(widest + widest, {}, {}), widest + widest);
  EXPECT_FAILS(limit, "line 1: the row has more than", rewrite(',' + widest, {}, {}));
  EXPECT_FAILS(limit, "line 2: the row has more than", rewrite("a,b\n," + widest, {}, {}));
}

}  // namespace
}  // namespace howdah::rows
