#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/column_reader.h>
#include <parquet/metadata.h>

#include <algorithm>

#include "arrow_library.h"

namespace howdah::rows::parquet {
namespace {

/// Errors of the bytes pass through Arrow as exceptions, so they keep their code.
class ChunkStream final : public arrow::io::InputStream {
 public:
  explicit ChunkStream(ChunkBytes& bytes) : bytes_(bytes) {}

  arrow::Result<std::string_view> Peek(std::int64_t count) override {
    return unwrap(bytes_.peek(count)).substr(0, count);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t count) override {
    return std::make_shared<arrow::Buffer>(take(count));
  }
  arrow::Result<std::int64_t> Read(std::int64_t count, void* out) override {
    return static_cast<std::int64_t>(take(count).copy(static_cast<char*>(out), count));
  }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }

 private:
  std::string_view take(std::int64_t count) {
    const std::string_view taken = *Peek(count);
    bytes_.skip(taken.size());
    position_ += std::ssize(taken);
    return taken;
  }

  ChunkBytes& bytes_;
  std::int64_t position_ = 0;
};

unsigned digits_of(pq::LogicalType::TimeUnit::unit unit) {
  using Unit = pq::LogicalType::TimeUnit;
  return unit == Unit::MILLIS ? 3 : unit == Unit::MICROS ? 6 : 9;
}

void describe_meaning(const pq::LogicalType& type, Field& field) {
  if (const auto* integer = dynamic_cast<const pq::IntLogicalType*>(&type)) {
    field.logical = Logical::integer;
    field.precision = integer->bit_width();
    field.is_unsigned = !integer->is_signed();
  } else if (const auto* decimal = dynamic_cast<const pq::DecimalLogicalType*>(&type)) {
    field.logical = Logical::decimal;
    field.precision = decimal->precision();
    field.scale = decimal->scale();
  } else if (const auto* time = dynamic_cast<const pq::TimeLogicalType*>(&type)) {
    field.logical = Logical::time;
    field.scale = digits_of(time->time_unit());
  } else if (const auto* timestamp = dynamic_cast<const pq::TimestampLogicalType*>(&type)) {
    field.logical = Logical::timestamp;
    field.scale = digits_of(timestamp->time_unit());
    field.is_utc = timestamp->is_adjusted_to_utc();
  }
  if (type.is_string() || type.is_enum() || type.is_JSON()) field.logical = Logical::text;
  if (type.is_date()) field.logical = Logical::date;
  if (type.is_UUID()) field.logical = Logical::uuid;
  if (type.is_float16()) field.logical = Logical::float16;
  if (type.is_interval()) field.logical = Logical::interval;
  if (type.is_list()) field.logical = Logical::list;
  if (type.is_map()) field.logical = Logical::map;
  if (type.is_variant()) field.logical = Logical::variant;
}

Field describe(const pq::schema::Node& node, unsigned depth) {
  constexpr unsigned max_depth = 100;
  if (depth > max_depth) fail(ErrorCode::limit, "its columns nest more than {} deep", max_depth);
  Field field{.name = node.name(), .repetition = static_cast<Repetition>(node.repetition())};
  describe_meaning(*node.logical_type(), field);
  if (const auto* group = dynamic_cast<const pq::schema::GroupNode*>(&node)) {
    field.physical = Physical::group;
    for (int i = 0; i < group->field_count(); ++i) {
      field.children.push_back(describe(*group->field(i), depth + 1));
    }
    return field;
  }
  const auto& leaf = dynamic_cast<const pq::schema::PrimitiveNode&>(node);
  if (leaf.physical_type() >= pq::Type::UNDEFINED) throw pq::ParquetException("an unknown type");
  field.physical = static_cast<Physical>(leaf.physical_type());
  if (field.physical == Physical::fixed) field.width = leaf.type_length();
  return field;
}

ColumnChunk describe(const pq::ColumnChunkMetaData& chunk) {
  if (chunk.crypto_metadata()) fail(ErrorCode::unsupported, "encrypted Parquet is not supported");
  if (!chunk.file_path().empty()) {
    fail(ErrorCode::unsupported, "it is a summary of other Parquet files; read those");
  }
  if (!chunk.can_decompress()) {
    fail(ErrorCode::unsupported, "Parquet with the codec {} is not supported",
         arrow::util::Codec::GetCodecAsString(chunk.compression()));
  }
  std::int64_t offset = chunk.data_page_offset();
  // Some writers give 0 for a dictionary that they do not have.
  if (chunk.has_dictionary_page() && chunk.dictionary_page_offset() > 0) {
    offset = std::min(offset, chunk.dictionary_page_offset());
  }
  return {.offset = static_cast<std::uint64_t>(offset),
          .length = static_cast<std::uint64_t>(chunk.total_compressed_size()),
          .values = static_cast<std::uint64_t>(chunk.num_values()),
          .uncompressed_length = static_cast<std::uint64_t>(chunk.total_uncompressed_size())};
}

class ArrowFile final : public ParsedFile {
 public:
  explicit ArrowFile(std::string_view bytes) {
    properties_.set_page_checksum_verification(true);
    auto length = static_cast<std::uint32_t>(bytes.size());
    metadata_ = pq::FileMetaData::Make(bytes.data(), &length, properties_);
    Field root = describe(*metadata_->schema()->schema_root(), 0);
    footer_ = {.schema_name = std::move(root.name),
               .fields = std::move(root.children),
               .created_by = metadata_->created_by()};
    if (const auto& pairs = metadata_->key_value_metadata()) {
      for (int i = 0; i < pairs->size(); ++i) footer_.properties[pairs->key(i)] = pairs->value(i);
    }
    for (int i = 0; i < metadata_->num_row_groups(); ++i) {
      const auto group = metadata_->RowGroup(i);
      RowGroup& ours = footer_.groups.emplace_back(group->num_rows());
      for (int column = 0; column < metadata_->num_columns(); ++column) {
        ours.chunks.push_back(describe(*group->ColumnChunk(column)));
      }
    }
  }

  [[nodiscard]] const Footer& footer() const override { return footer_; }

  [[nodiscard]] Result<std::unique_ptr<ChunkDecoder>> decode(std::size_t group, std::size_t column,
                                                             ChunkBytes& bytes) const override {
    return attempt_reading([&] {
      const auto index = static_cast<int>(column);
      const auto chunk = metadata_->RowGroup(static_cast<int>(group))->ColumnChunk(index);
      // Arrow before 3.0 marked compressed pages of version 2 as not compressed.
      const bool always_compressed = metadata_->writer_version().VersionLt(
          pq::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
      return make_chunk_decoder(
          *metadata_->schema()->Column(index),
          pq::PageReader::Open(std::make_shared<ChunkStream>(bytes), chunk->num_values(),
                               chunk->compression(), properties_, always_compressed),
          bytes);
    });
  }

 private:
  pq::ReaderProperties properties_{page_pool()};
  std::shared_ptr<pq::FileMetaData> metadata_;
  Footer footer_;
};

}  // namespace

std::unique_ptr<ParsedFile> parse_footer(std::string_view footer) {
  return std::make_unique<ArrowFile>(footer);
}

}  // namespace howdah::rows::parquet
