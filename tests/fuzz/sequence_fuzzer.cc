// SequenceFiles: plain, and compressed by record and by block; whole, and in ranges.
#include "fuzz/content.h"
#include "fuzz/fuzzer.h"
#include "rows/sequence/format.h"
#include "rows/sequence/rows.h"
#include "unit/rows/tables.h"

namespace howdah::fuzz {
namespace {

using namespace rows;

const Layout layout = make_layout(Syntax::hive, {}, {});

std::optional<std::string> text_of(const std::string& file, std::size_t step = SIZE_MAX) {
  return content_of([&] { return sequence_text(source_of(file, step), "in", layout); });
}

std::optional<std::string> text_of_range(const std::string& file, std::size_t begin,
                                         std::size_t end) {
  return content_of([&] {
    BinaryInput input(source_of(file), "in", sequence::format_name);
    const sequence::Header header = sequence::read_header(input);
    if (begin > 0) input = {source_of(file.substr(begin)), "in", sequence::format_name, begin};
    return sequence_text(
        std::make_unique<sequence::RecordReader>(header, std::move(input), begin, end), "in",
        layout);
  });
}

/// With a sync after each of `stretches`, which hold whole lines.
std::string file_of(const std::vector<std::string>& stretches, const Codec* codec, bool by_record) {
  const Columns columns{.count = 1};
  const auto format =
      make_sequence_format({.layout = layout, .codec = codec, .by_record = by_record}, columns);
  std::string file;
  const auto writer = format->start_file([&](std::string_view bytes) { file += bytes; });
  for (const std::string& lines : stretches) {
    const auto pack = format->make_pack();
    parse_rows(layout, columns, Buffer(lines).view(), all_rows,
               [&](const Batch& batch) { pack->add(batch); });
    pack->seal();
    writer->write(*pack);
  }
  writer->finish();
  return file;
}

const Codec* codec_numbered(std::size_t number) {
  return number < codecs.size() ? codecs.at(number) : nullptr;
}

void check_round_trip(Input input) {
  const Codec* codec = codec_numbered(input.below(codecs.size() + 1));
  const bool by_record = input.below(2) == 1;
  const std::size_t step = input.step();
  std::vector<std::string> stretches;
  std::string text;
  // Few and short, since each record may start a codec anew.
  while (!input.rest().empty() && stretches.size() < 3) {
    std::string line = input.field();
    // What a Hive row cannot hold, and the start of a sync, which a real file has at random.
    std::erase_if(line,
                  [](char byte) { return std::string_view("\1\r\n\xef\xff").contains(byte); });
    text += stretches.emplace_back("a\n" + line + "\n");
  }
  const std::string file = file_of(stretches, codec, by_record);
  const std::size_t cut = 1 + (step * file.size() / 257);
  const auto first = text_of_range(file, 0, cut);
  const auto second = text_of_range(file, cut, file.size());
  require(first && second && *first + *second == text, "ranges give each row once");
}

bool check(Input input) {
  if (input.below(8) == 1) {
    check_round_trip(input);
    return true;
  }
  const std::size_t step = input.step();
  const std::string file(input.rest());
  const std::optional<std::string> text = text_of(file);
  require(text_of(file, step) == text, "rows do not depend on the reads");
  text_of_range(file, std::min(step, file.size()), file.size());
  return text.has_value();
}

std::vector<std::string> seeds() {
  std::vector<std::string> all{choices({1, 0, 0, 120}) + fields({"one", "two", "three"})};
  for (std::size_t number = 0; number <= codecs.size(); ++number) {
    for (const bool by_record : {false, true}) {
      all.push_back(choices({0, 100}) +
                    file_of({"one\ntwo\n", "three\n"}, codec_numbered(number), by_record));
    }
  }
  return all;
}

const Registration registration({.name = "sequence", .seeds = seeds, .check = check});

}  // namespace
}  // namespace howdah::fuzz
