#include <gtest/gtest.h>

#include <random>

#include "rows/bytes/bzip2_range.h"
#include "rows/bytes/codec.h"
#include "rows/sequence/format.h"
#include "rows/sequence/rows.h"
#include "support/errors.h"
#include "support/store_helpers.h"
#include "unit/rows/tables.h"

namespace howdah::rows {
namespace {

using namespace std::string_literals;

std::string pack(const Codec& codec, const std::vector<std::string>& pieces) {
  std::string file;
  const auto compressor = codec.start([&](std::string_view bytes) { file += bytes; });
  for (const std::string& piece : pieces) {
    Buffer frame;
    codec.make_frame(piece, frame);
    compressor->write(piece, frame.view());
  }
  compressor->finish();
  return file;
}

std::string unpack(const Codec& codec, const std::string& file, std::size_t step = 4096) {
  return drain(*codec.decompress(source_of(file, step), "f"), step);
}

std::string flipped(std::string file, std::size_t bit) {
  file[bit / 8] = static_cast<char>(file[bit / 8] ^ (1 << (bit % 8)));
  return file;
}

bool is_refusal(const Result<std::string>& read) {
  return !read && read.error().message().starts_with("f: ");
}

class EveryCodec : public testing::TestWithParam<std::string> {
 protected:
  const Codec& codec = *codec_named(GetParam());
  /// Hadoop's blocks have no checksum, and nothing marks the last.
  const bool is_checked = GetParam() != "snappy" && GetParam() != "lz4" && GetParam() != "lzo";
  const std::vector<std::string> pieces{"a,b\n", std::string(999, 'c') + noise(99), "d,e\n"};
  const std::string text = pieces[0] + pieces[1] + pieces[2];
};

INSTANTIATE_TEST_SUITE_P(Codecs, EveryCodec,
                         testing::Values("gzip", "deflate", "bzip2", "snappy", "lz4", "zstd", "lzo",
                                         "lzop"),
                         [](const auto& each) { return each.param; });

TEST_P(EveryCodec, FramesJoinWhateverTheSizeOfReads) {
  const std::vector<std::string> frames{"first", "", noise(300'000), std::string(3'000'000, 'x'),
                                        "z"};
  const std::string file = pack(codec, frames);
  for (const std::size_t step : {7, 1 << 20}) {
    EXPECT_TRUE(unpack(codec, file, step) == frames[0] + frames[2] + frames[3] + frames[4]);
  }
  EXPECT_EQ(unpack(codec, pack(codec, {})), "");
}

TEST_P(EveryCodec, NothingIsLostAfterAnEndMarker) {
  Buffer file;
  for (const std::string_view text : {"", "one", "", "", "two", ""}) codec.compress(text, file);
  EXPECT_EQ(unpack(codec, std::string(file.view())), "onetwo");
}

TEST_P(EveryCodec, ACutIsAnErrorWhereverItCanBeTold) {
  const std::string file = pack(codec, pieces);
  std::vector<std::string> unnoticed;
  for (std::size_t size = 0; size < file.size(); ++size) {
    const auto read = attempt([&] { return unpack(codec, file.substr(0, size)); });
    if (read) unnoticed.push_back(*read);
    EXPECT_TRUE(read || (is_refusal(read) && read.error().message().contains("cut short"))) << size;
  }
  const std::vector<std::string> whole_blocks{"", pieces[0], pieces[0] + pieces[1]};
  EXPECT_EQ(unnoticed, is_checked ? std::vector<std::string>() : whole_blocks);
}

TEST_P(EveryCodec, AFlippedBitIsAnErrorWhereverItCanBeTold) {
  const std::string file = pack(codec, pieces);
  for (std::size_t bit = 0; bit < file.size() * 8; ++bit) {
    const auto read = attempt([&] { return unpack(codec, flipped(file, bit)); });
    const bool is_sound = read && (is_checked ? *read == text : read->size() == text.size());
    EXPECT_TRUE(is_sound || is_refusal(read)) << bit;
  }
}

TEST_P(EveryCodec, OtherBytesAtTheEndAreAnError) {
  for (const std::string& more : {"more text"s, std::string(4096, '\0')}) {
    EXPECT_FAILS(corrupt, "f: ", unpack(codec, pack(codec, pieces) + more));
  }
}

TEST(Codecs, ALengthThatIsOnlyClaimedIsRefused) {
  EXPECT_FAILS(corrupt, "claims more", unpack(lz4_codec(), "\x7f\0\0\0\x7f\0\0\0x"s));
  EXPECT_FAILS(corrupt, "not decode",
               unpack(snappy_codec(), "\x7f\0\0\0\0\0\0\x06\xff\xff\xff\xff\x07x"s));
}

std::string own_text(const std::string& file, std::size_t begin, std::size_t end) {
  Bzip2Range range(source_of(file.substr(begin)), "f", begin, end);
  std::string text;
  std::string buffer(4096, '\0');
  while (!range.own_size()) text.append(buffer, 0, range.read(buffer));
  return text.substr(0, *range.own_size());
}

std::string in_ranges(const std::string& file, std::size_t first, std::size_t second) {
  return own_text(file, 0, first) + own_text(file, first, second) +
         own_text(file, second, file.size());
}

/// A block lists the bytes that it uses as bitmaps, and these spell a block's mark.
std::string text_with_false_mark() {
  std::string text;
  for (unsigned bit = 0; bit < 48; ++bit) {
    if (((0x314159265359U >> (47 - bit)) & 1U) != 0) text += static_cast<char>(0x20 + bit);
  }
  return text;
}

TEST(Bzip2Range, RangesOwnEachBlockOnceAlsoWithFalseMarks) {
  const std::string odd = text_with_false_mark();
  const std::string file = pack(bzip2_codec(), {odd, "one", odd}) + pack(bzip2_codec(), {}) +
                           pack(bzip2_codec(), {"two", odd});
  const std::string text = odd + "one" + odd + "two" + odd;
  for (std::size_t cut = 0; cut <= file.size(); ++cut) {
    EXPECT_EQ(in_ranges(file, cut, std::min(cut + 17, file.size())), text) << cut;
  }
}

TEST(Bzip2Range, SomeRangeReportsDamageOrACut) {
  const std::string file = pack(bzip2_codec(), {"one", "two", "three", "four"});
  std::mt19937 random(1);
  for (std::size_t bit = 8; bit < file.size() * 8; ++bit) {
    const std::size_t cut = random() % (file.size() - 30);
    const auto read = attempt([&] { return in_ranges(flipped(file, bit), cut, cut + 30); });
    EXPECT_TRUE(read ? *read == "onetwothreefour" : is_refusal(read)) << bit << " " << cut;
    const std::size_t size = bit / 8;
    EXPECT_FAILS(corrupt, "cut short", in_ranges(file.substr(0, size), cut % size, size)) << size;
  }
}

struct SequenceKind {
  std::string codec;
  bool by_record = false;
};

class Sequence : public testing::TestWithParam<SequenceKind> {
 protected:
  Sequence() {
    TableReader rows = reader_of(text, {.chunk_size = 16});
    const auto format = make_sequence_format(
        {.codec = find_codec(GetParam().codec), .by_record = GetParam().by_record}, rows.columns());
    const auto writer = format->start_file([&](std::string_view bytes) { file += bytes; });
    convert(rows, *format, {},
            [&](Pack& pack, std::uint64_t /*position*/) { writer->write(pack); });
    writer->finish();
  }

  static std::string read(const std::string& bytes) {
    return drain(*sequence_text(source_of(bytes), "f", {}), 5);
  }

  [[nodiscard]] std::string read_range(std::size_t begin, std::size_t end) const {
    BinaryInput start(source_of(file), "f", sequence::format_name);
    sequence::Header header = sequence::read_header(start);
    BinaryInput later(source_of(file.substr(begin)), "f", sequence::format_name, begin);
    return drain(*sequence_text(
        std::make_unique<sequence::RecordReader>(
            std::move(header), begin == 0 ? std::move(start) : std::move(later), begin, end),
        "f", {}));
  }

  const std::string text =
      "1,one\n2,\"a\nb\"\n3,\n4," + std::string(300, 'x') + "\n5,\"\"\n6,six\n7,seven\n8,eight\n";
  std::string file;
};

INSTANTIATE_TEST_SUITE_P(Codecs, Sequence,
                         testing::Values(SequenceKind{"none"}, SequenceKind{"deflate"},
                                         SequenceKind{"zstd"}, SequenceKind{"lzo"},
                                         SequenceKind{"gzip", true}),
                         [](const auto& each) { return each.param.codec; });

TEST_P(Sequence, RangesGiveEachRowOnce) {
  for (std::size_t cut = 0; cut <= file.size(); ++cut) {
    const std::size_t next = std::min(cut + 50, file.size());
    EXPECT_EQ(read_range(0, cut) + read_range(cut, next) + read_range(next, file.size()), text)
        << cut;
  }
}

TEST_P(Sequence, ACutIsAnErrorUnlessItIsBetweenRecords) {
  std::size_t unnoticed = 0;
  for (std::size_t size = 0; size < file.size(); ++size) {
    const auto rows = attempt([&] { return read(file.substr(0, size)); });
    unnoticed += rows ? 1 : 0;
    EXPECT_TRUE(rows ? text.starts_with(*rows) && (rows->empty() || rows->ends_with('\n'))
                     : is_refusal(rows))
        << size;
  }
  // Before each of the eight rows, and before the sync that may precede it.
  EXPECT_LE(unnoticed, 16U);
}

TEST_P(Sequence, AFlippedBitNeverLosesBytesUnnoticed) {
  const bool is_checked = GetParam().codec != "none" && GetParam().codec != "lzo";
  std::mt19937 random(2);
  for (std::size_t byte = 0; byte < file.size(); ++byte) {
    const auto rows = attempt([&] { return read(flipped(file, (8 * byte) + (random() % 8))); });
    const bool is_sound = rows && (is_checked ? *rows == text : rows->size() == text.size());
    EXPECT_TRUE(is_sound || is_refusal(rows)) << byte;
  }
}

}  // namespace
}  // namespace howdah::rows
