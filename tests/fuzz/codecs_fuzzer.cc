// The framing of each codec, the ranges of a bzip2 file, and knowing a file by its first bytes.
#include "fuzz/content.h"
#include "fuzz/fuzzer.h"
#include "rows/bytes/bzip2_range.h"
#include "rows/bytes/file_kind.h"
#include "unit/rows/tables.h"

namespace howdah::fuzz {
namespace {

using namespace rows;

std::optional<std::string> decompressed(const Codec& codec, const std::string& file,
                                        std::size_t step = SIZE_MAX) {
  return content_of([&] { return codec.decompress(source_of(file, step), "in"); },
                    std::min<std::size_t>(step, 4000) + 64);
}

std::string compressed(const Codec& codec, std::string_view text) {
  Buffer file;
  codec.compress(text, file);
  return std::string(file.view());
}

void check_round_trip(const Codec& codec, std::string_view text, std::size_t step) {
  const std::string file = compressed(codec, text);
  require(decompressed(codec, file, step) == text, "text survives the codec");
  // An empty file is an empty content to the codecs that have no header.
  if (step >= file.size()) return;
  require(!decompressed(codec, file.substr(0, file.size() - step)), "a cut is noticed");
}

void check_bzip2_ranges(const std::string& file, const std::string& text, std::size_t cut) {
  Bzip2Range first(source_of(file), "in", 0, cut);
  Bzip2Range second(source_of(file.substr(cut)), "in", cut);
  const std::string start = drain(first);
  require(start.substr(0, *first.own_size()) + drain(second) == text, "ranges own each block once");
}

bool check(Input input) {
  const Codec& codec = *codecs.at(input.below(codecs.size()));
  const std::size_t purpose = input.below(3);
  const std::size_t step = input.step();
  const std::string bytes(input.rest());
  if (purpose == 1) {
    check_round_trip(codec, bytes, step);
    return true;
  }
  if (purpose == 2) {
    return content_of([&] { return open_text(source_of(bytes, step), "in", ""); }).has_value();
  }
  const std::optional<std::string> text = decompressed(codec, bytes);
  require(decompressed(codec, bytes, step) == text, "the content does not depend on the reads");
  if (text && &codec == &bzip2_codec())
    check_bzip2_ranges(bytes, *text, std::min(step, bytes.size()));
  return text.has_value();
}

std::vector<std::string> seeds() {
  using namespace std::string_literals;
  const std::string text = "id,name\n1,again and again and again and again and again\n";
  const std::string lz4_tools_file = "\x04\x22\x4d\x18\x60\x40\x82\x02\0\0\x80x\n\0\0\0\0"s;
  std::vector<std::string> all{choices({4, 0, 2}) + lz4_tools_file,
                               choices({0, 2, 9}) + "\xef\xbb\xbf" + text,
                               choices({0, 2, 9}) + compressed(gzip_codec(), text)};
  for (std::size_t choice = 0; choice < codecs.size(); ++choice) {
    const Codec& codec = *codecs.at(choice);
    all.push_back(choices({choice, 0, 20}) + compressed(codec, text) + compressed(codec, "2,b\n"));
    all.push_back(choices({choice, 1, 2}) + text);
  }
  return all;
}

const Registration registration({.name = "codecs", .seeds = seeds, .check = check});

}  // namespace
}  // namespace howdah::fuzz
