// What -text makes of a file.

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/hex.h"
#include "cli/dfs/content.h"
#include "rows/bytes/codec.h"
#include "rows/sequence/records.h"
#include "rows/stored/file_range.h"

namespace howdah::cli::dfs {
namespace {

namespace sequence = rows::sequence;

/// Gives a Writable as Java's `toString` does.
using Show = std::string (*)(std::string_view stored);

[[noreturn]] void fail_damaged() {
  fail(ErrorCode::corrupt, "a record of the SequenceFile does not fit its class");
}

template <class Unsigned>
Unsigned fixed(std::string_view stored) {
  if (stored.size() != sizeof(Unsigned)) fail_damaged();
  return hadoop::load_big_endian<Unsigned>(&stored.front());
}

template <class Signed>
std::string show_integer(std::string_view stored) {
  return std::to_string(static_cast<Signed>(fixed<std::make_unsigned_t<Signed>>(stored)));
}

/// One byte that is the number, or that gives the sign of the bytes after it.
std::string show_variable(std::string_view stored) {
  if (stored.empty()) fail_damaged();
  const int first = static_cast<signed char>(stored.front());  // NOLINT(*-signed-char-misuse)
  if (stored.size() == 1) return std::to_string(first);
  std::uint64_t number = 0;
  for (const char byte : stored.substr(1))
    number = (number << 8U) | static_cast<unsigned char>(byte);
  return std::to_string(static_cast<std::int64_t>(first < -120 ? ~number : number));
}

template <class Real, class Bits>
std::string show_real(std::string_view stored) {
  const auto number = std::bit_cast<Real>(fixed<Bits>(stored));
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  const bool is_plain = number == 0 || (std::abs(number) >= Real(1e-3) && std::abs(number) < 1e7);
  std::array<char, 64> digits{};
  char* const end =
      std::to_chars(digits.begin(), digits.end(), number,
                    is_plain ? std::chars_format::fixed : std::chars_format::scientific)
          .ptr;
  char* const exponent = std::find(digits.data(), end, 'e');
  std::string text(digits.data(), exponent);
  if (!text.contains('.')) text += ".0";
  return is_plain ? text : fmt::format("{}E{}", text, std::stoi(std::string(exponent + 1, end)));
}

std::string show_text(std::string_view stored) {
  const std::optional<std::uint64_t> length = sequence::take_length(stored);
  if (length != stored.size()) fail_damaged();
  return std::string(stored);
}

std::string show_bytes(std::string_view stored) {
  if (fixed<std::uint32_t>(stored.substr(0, 4)) != stored.size() - 4) fail_damaged();
  return encode_hex(stored.substr(4), " ");
}

Show show_for(const Item& item, std::string_view class_name) {
  static const auto known = std::to_array<std::pair<std::string_view, Show>>({
      {"Text", show_text},
      {"BytesWritable", show_bytes},
      {"NullWritable", [](std::string_view) { return std::string("(null)"); }},
      {"BooleanWritable",
       [](std::string_view stored) {
         return std::string(fixed<std::uint8_t>(stored) != 0 ? "true" : "false");
       }},
      {"ByteWritable", show_integer<std::int8_t>},
      {"ShortWritable", show_integer<std::int16_t>},
      {"IntWritable", show_integer<std::int32_t>},
      {"LongWritable", show_integer<std::int64_t>},
      {"VIntWritable", show_variable},
      {"VLongWritable", show_variable},
      {"FloatWritable", show_real<float, std::uint32_t>},
      {"DoubleWritable", show_real<double, std::uint64_t>},
  });
  for (const auto& [name, show] : known) {
    if (class_name == fmt::format("org.apache.hadoop.io.{}", name)) return show;
  }
  refuse(item.shown,
         fmt::format("its records are of the class {}, which only Java can print", class_name));
}

void pour_records(const Item& item, std::unique_ptr<rows::Source> file, const ByteSink& sink) {
  rows::BinaryInput input(std::move(file), item.shown, sequence::format_name);
  sequence::Header header = sequence::read_header(input);
  const Show show_key = show_for(item, header.key_class);
  const Show show_value = show_for(item, header.value_class);
  sequence::RecordReader records(std::move(header), std::move(input));
  while (const auto group = records.next()) {
    while (const auto record = group->next()) {
      sink(fmt::format("{}\t{}\n", show_key(record->key), show_value(record->value)));
    }
  }
}

}  // namespace

void pour_as_text(const Item& item, const ByteSink& sink) {
  const std::shared_ptr<Reader> reader = item.store().open_listed(item.at.path, item.entry);
  auto file = std::make_unique<rows::Lookahead>(
      rows::stream_from({.file = reader, .name = item.shown, .length = reader->size()}, 0));
  const std::string head(file->peek(4).substr(0, 4));
  if (head.starts_with("SEQ")) return pour_records(item, std::move(file), sink);
  if (head == "Obj\x01") refuse(item.shown, "is an Avro file, which only Java's -text can print");
  const rows::Codec* codec =
      head.starts_with("\x1f\x8b") ? &rows::gzip_codec() : rows::codec_by_extension(item.at.path);
  std::unique_ptr<rows::Source> text = std::move(file);
  if (codec != nullptr && !head.empty()) text = codec->decompress(std::move(text), item.shown);
  std::string buffer(std::size_t{256} << 10U, '\0');
  while (const std::size_t size = text->read(buffer)) sink({buffer.data(), size});
}

}  // namespace howdah::cli::dfs
