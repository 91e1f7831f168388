// Files cut at every offset give the rows of a single pass.

#include <gtest/gtest.h>

#include <array>
#include <numeric>
#include <random>

#include "rows/parquet/parquet.h"
#include "rows/sequence/format.h"
#include "rows/stored/stored.h"
#include "store/local/local_store.h"
#include "support/errors.h"
#include "support/temp_dir.h"
#include "unit/rows/tables.h"

namespace howdah::rows {
namespace {

Table rows_of(RowSource& source) {
  Table table;
  const auto add = [&](const Batch& batch) {
    for (std::size_t i = 0; i < batch.values.size(); ++i) {
      if (i % source.columns().count == 0) table.emplace_back();
      table.back().emplace_back();
      if (!batch.values[i].is_null()) table.back().back() = batch.values[i].text();
    }
  };
  for (std::unique_ptr<Lot> lot; (lot = source.next(std::move(lot)));) {
    try {
      lot->decode(all_rows, add);
    } catch (const BadRow& bad) {
      throw lot->locate(bad);
    }
  }
  return table;
}

/// One file, and a driver that has each of its pieces read by a worker that knows of no other.
class CutFile {
 public:
  CutFile(std::string_view name, const std::string& bytes, ReadOptions options)
      : size_(bytes.size()), path_(dir_.write(name, bytes)), options_(std::move(options)) {}

  [[nodiscard]] std::size_t redone() const { return redone_; }
  Table whole() { return rows_of(*open_stored(*store_, {{.path = path_}}, options_)); }

  Table apart(const std::vector<std::uint64_t>& cuts) {
    std::vector<Piece> pieces = pieces_at(cuts);
    std::vector<Edges> edges(pieces.size());
    std::vector<Result<Table>> results(pieces.size());
    std::vector<std::size_t> to_read(pieces.size());
    std::ranges::iota(to_read, 0);
    while (!to_read.empty()) {
      for (const std::size_t i : to_read) {
        const auto source = open_stored(*store_, {{.path = path_}}, {pieces[i]}, options_);
        results[i] = attempt([&] { return rows_of(*source); });
        edges[i] = source->edges().front();
      }
      to_read = correct_guesses(pieces, edges);
      redone_ += to_read.size();
    }
    Table table;
    for (const Result<Table>& result : results) {
      for (const Row& row : unwrap(result)) table.push_back(row);
    }
    return table;
  }

  Table in_order(const std::vector<std::uint64_t>& cuts) {
    return rows_of(*open_stored(*store_, {{.path = path_}}, pieces_at(cuts), options_));
  }

  /// Cuts it in two at each offset, and then into ever smaller pieces.
  void expect_at_every_offset(const Table& rows) {
    ASSERT_EQ(whole(), rows);
    for (std::uint64_t cut = 1; cut < size_; ++cut) ASSERT_EQ(apart({cut}), rows) << "at " << cut;
    for (const std::uint64_t step : {size_ / 5, size_ / 31, 1 + (size_ / 500)}) {
      std::vector<std::uint64_t> cuts;
      for (std::uint64_t cut = step; step > 0 && cut < size_; cut += step) cuts.push_back(cut);
      ASSERT_EQ(apart(cuts), rows) << "every " << step;
      ASSERT_EQ(in_order(cuts), rows) << "every " << step;
    }
  }

 private:
  [[nodiscard]] std::vector<Piece> pieces_at(std::vector<std::uint64_t> cuts) const {
    cuts.push_back(size_);
    std::vector<Piece> pieces;
    std::uint64_t start = 0;
    for (const std::uint64_t cut : cuts) {
      pieces.push_back({.offset = start, .length = cut - start});
      start = cut;
    }
    return pieces;
  }

  TempDir dir_;
  std::shared_ptr<Store> store_ = make_local_store();
  std::uint64_t size_;
  std::string path_;
  ReadOptions options_;
  std::size_t redone_ = 0;
};

/// A table with all that a dialect can hold to mislead a reader who starts in the middle, as text
/// with mixed line ends. By its seed it has a header, a byte order mark, or no last line end.
struct Awkward {
  Awkward(Syntax syntax, unsigned seed)
      : options{.layout = make_layout(syntax, {}, {}), .header = seed % 2 == 1, .chunk_size = 40},
        random_(seed) {
    const std::size_t width = seed % 3 == 0 ? 1 : 3;
    if (seed % 4 >= 2) text = "\xef\xbb\xbf";
    if (options.header) add_line(random_row(width, "name"), true);
    for (int i = 0; i < 14; ++i) {
      rows.push_back(random_row(width, i == 0 || i == 13 ? "x" : ""));
      add_line(rows.back(), width > 1);
    }
    if (seed % 5 < 2) text.erase(text.find_last_not_of("\r\n") + 1);
  }

  /// The file that the format from `make_format(columns)` makes of it, in packs of a few rows.
  [[nodiscard]] std::string stored_as(const auto& make_format) const {
    TableReader reader = reader_of(text, options);
    std::string bytes;
    const std::unique_ptr<FileFormat> format = make_format(reader.columns());
    const auto writer = format->start_file([&](std::string_view more) { bytes += more; });
    convert(reader, *format, {},
            [&](Pack& pack, std::uint64_t /*position*/) { writer->write(pack); });
    writer->finish();
    return bytes;
  }

  ReadOptions options;
  Table rows;
  std::string text;

 private:
  Row random_row(std::size_t width, const std::string& start) {
    std::vector<std::string> bits{"a", "é", "\"", "'", "\\", "\\n", "\xef\xbb\xbf"};
    if (const Syntax syntax = options.layout.syntax;
        syntax != Syntax::hive && syntax != Syntax::sqoop1) {
      bits.insert(bits.end(), {"\n", "\r", "\r\n", ",", "\t", "\"\n", "\n1,2,3\n4,5,6\n", ",\""});
    }
    Row row(width);
    for (std::optional<std::string>& value : row) {
      if (start.empty() && random_() % 5 == 0) continue;
      value = start.empty() ? "b" : start;
      for (unsigned i = random_() % 4; i > 0; --i) *value += bits[random_() % bits.size()];
    }
    return row;
  }

  void add_line(const Row& row, bool may_be_blank) {
    std::string csv;
    for (const std::optional<std::string>& value : row) {
      if (value) csv += '"';
      for (const char byte : value.value_or("")) csv.append(byte == '"' ? 2 : 1, byte);
      csv += value ? "\"," : ",";
    }
    csv.back() = '\n';
    std::string line = rewrite(csv, {}, options.layout);
    line.pop_back();
    if (may_be_blank && random_() % 4 == 0) text += "\r\n";
    constexpr std::array ends{"\r\n", "\r", "\n"};
    // An LF alone would join the CR before it.
    text += line + ends[random_() % (line.empty() ? 2 : 3)];
  }

  std::mt19937 random_;
};

constexpr std::array dialects{Syntax::quoted, Syntax::escaped, Syntax::hive, Syntax::sqoop1,
                              Syntax::sqoop2};

TEST(Pieces, TextInEveryDialect) {
  for (const Syntax syntax : dialects) {
    std::size_t redone = 0;
    for (unsigned seed = 0; seed < (syntax == Syntax::quoted ? 12 : 4); ++seed) {
      const Awkward table(syntax, seed);
      SCOPED_TRACE(testing::PrintToString(table.text));
      CutFile file("t", table.text, table.options);
      file.expect_at_every_offset(table.rows);
      redone += file.redone();
    }
    EXPECT_GT(redone, 0);
  }
}

TEST(Pieces, Bzip2) {
  for (unsigned seed = 0; seed < dialects.size() + 1; ++seed) {
    const Awkward table(dialects[seed % dialects.size()], seed);
    SCOPED_TRACE(testing::PrintToString(table.text));
    // A stream for every few bytes, so that blocks start anywhere in a row.
    Buffer bytes;
    const std::size_t step = table.text.size() / (5 + seed);
    for (std::size_t at = 0; at < table.text.size(); at += step) {
      bzip2_codec().compress(std::string_view(table.text).substr(at, step), bytes);
    }
    CutFile("t.bz2", std::string(bytes.view()), table.options).expect_at_every_offset(table.rows);
  }
}

TEST(Pieces, SequenceFiles) {
  for (unsigned seed = 0; seed < dialects.size() + 1; ++seed) {
    const Awkward table(dialects[seed % dialects.size()], seed);
    SCOPED_TRACE(testing::PrintToString(table.text));
    const std::string bytes = table.stored_as([&](const Columns& columns) {
      Buffer header;
      if (table.options.header) Formatter(table.options.layout, columns).append_header(header);
      return make_sequence_format({.layout = table.options.layout,
                                   .header = std::string(header.view()),
                                   .codec = seed < 2 ? nullptr : &deflate_codec(),
                                   .by_record = seed >= 4},
                                  columns);
    });
    CutFile("t.seq", bytes, table.options).expect_at_every_offset(table.rows);
  }
}

std::unique_ptr<FileFormat> parquet_format(const Columns& columns) {
  return parquet::make_format(columns, parquet::find_compression(""));
}

TEST(Pieces, Parquet) {
  for (const unsigned seed : {0, 2}) {
    const Awkward table(Syntax::quoted, seed);
    CutFile("t", table.stored_as(parquet_format), {}).expect_at_every_offset(table.rows);
  }
}

TEST(Pieces, EachRowGroupOfParquetIsInOnePiece) {
  // Enough for three groups.
  constexpr std::uint64_t count = 2'500'000;
  Awkward table(Syntax::quoted, 0);
  table.text.assign(2 * count, '\n');
  for (std::size_t at = 0; at < table.text.size(); at += 2) table.text[at] = 'x';
  table.options.chunk_size = default_chunk_size;
  const std::string bytes = table.stored_as(parquet_format);
  const TempDir dir;
  const std::string path = dir.write("t", bytes);
  const auto store = make_local_store();
  std::vector<std::uint64_t> found;
  for (std::uint64_t offset = 0; offset < bytes.size(); ++offset) {
    const auto piece = open_stored(*store, {{.path = path}}, {{.offset = offset, .length = 1}}, {});
    std::uint64_t rows = 0;
    for (std::unique_ptr<Lot> lot; (lot = piece->next(std::move(lot)));) {
      rows += lot->decode(all_rows, [](const Batch& /*batch*/) {});
    }
    if (rows > 0) found.push_back(rows);
  }
  EXPECT_EQ(found.size(), 3);
  EXPECT_EQ(std::reduce(found.begin(), found.end()), count);
}

TEST(Pieces, AWrongGuessIsRedoneAndIsNoError) {
  // Inside the quotes are what look like rows, good and bad.
  const std::string text = "a,\"\n1,2\n3,4\n5\n6,\"\nb,12\" x\nc,\"\"\"\n\"\n";
  CutFile file("t", text, {});
  file.expect_at_every_offset({{"a", "\n1,2\n3,4\n5\n6,"}, {"b", "12\" x"}, {"c", "\"\n"}});
  EXPECT_GT(file.redone(), 0);
}

TEST(Pieces, GuessesAreRightOnOrdinaryText) {
  std::string text;
  for (int i = 0; i < 30; ++i) text += "1,\"two\nlines, \"\"quoted\"\"\",x\r\n2,plain,y\r\n";
  CutFile file("t", text, {});
  for (std::uint64_t cut = 1; cut < 200; ++cut) ASSERT_EQ(file.apart({cut}).size(), 60);
  EXPECT_EQ(file.redone(), 0);
}

TEST(Pieces, ARowMayBeLongerThanManyPieces) {
  std::string value;
  for (int i = 0; i < 100'000; ++i) value += "7,8\n";
  CutFile file("t", "1,2\n3,\"" + value + "\"\n5,6\n", {});
  EXPECT_TRUE(file.apart({2, 100'000, 200'000, 300'001}) ==
              (Table{{"1", "2"}, {"3", value}, {"5", "6"}}));
}

TEST(Pieces, AnErrorNamesTheTrueLineWhereverTheCutIs) {
  const std::string text = "\xef\xbb\xbfh,i\r\n1,\"a\r\nb\"\r\n\r\n2,c\r3,d\nbad\n4,e\n";
  CutFile file("t.csv", text, {.header = true});
  for (std::uint64_t cut = 1; cut < text.size(); ++cut) {
    EXPECT_FAILS(bad_input, "t.csv, line 7: the row has 1 field", file.apart({cut}));
  }
}

TEST(Pieces, AFileThatCannotBeCutGoesToItsFirstPiece) {
  const Awkward table(Syntax::quoted, 1);
  const std::string bytes = table.stored_as([](const Columns& columns) {
    return make_text_format({.codec = share(&gzip_codec())}, columns);
  });
  EXPECT_EQ(CutFile("no-extension", bytes, {}).apart({1, bytes.size() / 2}), table.rows);
}

}  // namespace
}  // namespace howdah::rows
