// The module's entry, and its writing of pages and footers.

#include "arrow_library.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/key_value_metadata.h>
#include <libdeflate.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/metadata.h>

#include <array>
#include <cstring>
#include <limits>
#include <utility>

namespace howdah::rows::parquet {
namespace {

// Version 1 of the format, which is what Spark writes and every Hive and Impala reads.
constexpr pq::Encoding::type by_dictionary = pq::Encoding::PLAIN_DICTIONARY;

arrow::Compression::type codec_of(Compression compression) {
  using Codec = arrow::Compression;
  constexpr std::array codecs{Codec::UNCOMPRESSED, Codec::SNAPPY, Codec::GZIP, Codec::ZSTD,
                              Codec::LZ4};
  return codecs.at(std::to_underlying(compression));
}

/// Appends to a buffer. What it is given may lie in that buffer's room.
class BufferStream final : public arrow::io::OutputStream {
 public:
  using OutputStream::Write;
  arrow::Status Write(const void* bytes, std::int64_t count) override {
    if (count > 0) std::memmove(out->room(count), bytes, count);
    out->grow(count);
    return arrow::Status::OK();
  }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override {
    return static_cast<std::int64_t>(out->size());
  }
  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }

  Buffer* out = nullptr;
};

class ArrowPageMaker final : public PageMaker {
 public:
  explicit ArrowPageMaker(Compression compression)
      : writer_(pq::PageWriter::Open(stream_, codec_of(compression), nullptr, -1, -1,
                                     arrow::system_memory_pool(), false, nullptr, nullptr,
                                     /*page_write_checksum_enabled=*/true)),
        codec_(pq::GetCodec(codec_of(compression))) {
    // Arrow's gzip is zlib's, which takes several times as long.
    if (compression != Compression::gzip) return;
    constexpr int level = 4;
    gzip_.reset(libdeflate_alloc_compressor(level));
    if (!gzip_) throw std::bad_alloc();
  }

  Result<std::size_t> append(Run::Kind kind, std::size_t entries, std::string_view body,
                             Buffer& out) override {
    return attempt([&] {
      stream_->out = &out;
      const auto count = static_cast<std::int32_t>(entries);
      if (kind == Run::Kind::dictionary) {
        return static_cast<std::size_t>(writer_->WriteDictionaryPage(
            pq::DictionaryPage(std::make_shared<arrow::Buffer>(body), count, by_dictionary)));
      }
      return static_cast<std::size_t>(writer_->WriteDataPage(
          pq::DataPageV1(std::make_shared<arrow::Buffer>(compress(body, out)), count,
                         kind == Run::Kind::indexed ? by_dictionary : pq::Encoding::PLAIN,
                         pq::Encoding::RLE, pq::Encoding::RLE, std::ssize(body))));
    });
  }

 private:
  /// Into the room of `out`, behind where the header will go, so that a page is not held twice.
  std::string_view compress(std::string_view body, Buffer& out) {
    if (!codec_) return body;
    constexpr std::size_t header_room = 256;
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(body.data());
    const std::size_t most = gzip_ ? libdeflate_gzip_compress_bound(gzip_.get(), body.size())
                                   : codec_->MaxCompressedLen(std::ssize(body), bytes);
    char* const start = out.room(header_room + most) + header_room;
    if (gzip_)
      return {start, libdeflate_gzip_compress(gzip_.get(), bytes, body.size(), start, most)};
    PARQUET_ASSIGN_OR_THROW(const std::int64_t size,
                            codec_->Compress(std::ssize(body), bytes, std::int64_t(most),
                                             reinterpret_cast<std::uint8_t*>(start)));
    return {start, start + size};
  }

  std::shared_ptr<BufferStream> stream_ = std::make_shared<BufferStream>();
  std::unique_ptr<pq::PageWriter> writer_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> gzip_{
      nullptr, &libdeflate_free_compressor};
};

std::shared_ptr<const pq::LogicalType> logical_type(const Field& field) {
  using Type = pq::LogicalType;
  const auto precision = static_cast<int>(field.precision);
  switch (field.logical) {
    case Logical::text:
      return Type::String();
    case Logical::integer:
      return Type::Int(precision, true);
    case Logical::decimal:
      return Type::Decimal(precision, static_cast<int>(field.scale));
    case Logical::date:
      return Type::Date();
    case Logical::time:
      return Type::Time(field.is_utc, Type::TimeUnit::MICROS);
    case Logical::timestamp:
      return Type::Timestamp(field.is_utc, Type::TimeUnit::MICROS);
    default:
      return Type::None();
  }
}

pq::schema::NodePtr schema_of(const Footer& footer) {
  pq::schema::NodeVector leaves;
  for (const Field& field : footer.fields) {
    leaves.push_back(pq::schema::PrimitiveNode::Make(
        field.name, pq::Repetition::OPTIONAL, logical_type(field),
        static_cast<pq::Type::type>(field.physical),
        field.physical == Physical::fixed ? static_cast<int>(field.width) : -1));
  }
  return pq::schema::GroupNode::Make(footer.schema_name, pq::Repetition::REQUIRED, leaves);
}

void describe(const ColumnChunk& chunk, pq::ColumnChunkMetaDataBuilder& builder) {
  const auto number = [](std::uint64_t value) { return static_cast<std::int64_t>(value); };
  pq::EncodedStatistics statistics;
  statistics.set_null_count(number(chunk.nulls));
  if (chunk.bounds) statistics.set_min(chunk.bounds->least).set_max(chunk.bounds->greatest);
  builder.SetStatistics(statistics);

  const bool has_dictionary = chunk.dictionary_length > 0;
  std::map<pq::Encoding::type, std::int32_t> dictionary_pages;
  std::map<pq::Encoding::type, std::int32_t> data_pages;
  if (has_dictionary) dictionary_pages[by_dictionary] = 1;
  if (chunk.indexed_pages > 0) data_pages[by_dictionary] = chunk.indexed_pages;
  if (chunk.plain_pages > 0) data_pages[pq::Encoding::PLAIN] = chunk.plain_pages;
  builder.Finish(number(chunk.values), has_dictionary ? number(chunk.offset) : 0, -1,
                 number(chunk.offset + chunk.dictionary_length), number(chunk.length),
                 number(chunk.uncompressed_length), has_dictionary,
                 has_dictionary && chunk.plain_pages > 0, dictionary_pages, data_pages);
}

std::string serialize_footer(const Footer& footer, Compression compression) {
  pq::SchemaDescriptor schema;
  schema.Init(schema_of(footer));
  pq::WriterProperties::Builder properties;
  properties.version(pq::ParquetVersion::PARQUET_1_0)
      ->compression(codec_of(compression))
      ->created_by(footer.created_by);
  const auto file = pq::FileMetaDataBuilder::Make(&schema, properties.build());
  for (std::size_t i = 0; i < footer.groups.size(); ++i) {
    pq::RowGroupMetaDataBuilder& group = *file->AppendRowGroup();
    group.set_num_rows(static_cast<std::int64_t>(footer.groups[i].rows));
    std::uint64_t size = 0;
    for (const ColumnChunk& chunk : footer.groups[i].chunks) {
      describe(chunk, *group.NextColumnChunk());
      size += chunk.uncompressed_length;
    }
    const bool has_ordinal = i <= std::numeric_limits<std::int16_t>::max();
    group.Finish(static_cast<std::int64_t>(size), static_cast<std::int16_t>(has_ordinal ? i : -1));
  }
  const auto pairs = std::make_shared<arrow::KeyValueMetadata>();
  for (const auto& [key, value] : footer.properties) pairs->Append(key, value);
  Buffer bytes;
  BufferStream stream;
  stream.out = &bytes;
  file->Finish(pairs)->WriteTo(&stream);
  return std::string(bytes.view());
}

class ArrowLibrary final : public Library {
 public:
  Result<std::unique_ptr<ParsedFile>> parse(std::string_view footer) override {
    return attempt_reading([&] { return parse_footer(footer); });
  }
  Result<std::string> serialize(const Footer& footer, Compression compression) override {
    return attempt([&] { return serialize_footer(footer, compression); });
  }
  Result<std::unique_ptr<PageMaker>> page_maker(Compression compression) override {
    return attempt([&]() -> std::unique_ptr<PageMaker> {
      return std::make_unique<ArrowPageMaker>(compression);
    });
  }
};

}  // namespace
}  // namespace howdah::rows::parquet

HOWDAH_MODULE(howdah::rows::parquet::Library, howdah::rows::parquet::ArrowLibrary)
