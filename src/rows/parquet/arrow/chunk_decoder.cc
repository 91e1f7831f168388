// Arrow's own column reader does not say which values come from the dictionary, and turning each
// entry of a dictionary into text only once is much of our speed. So this drives its decoders.

#include <arrow/buffer.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/encoding.h>

#include <algorithm>
#include <type_traits>
#include <vector>

#include "arrow_library.h"

namespace howdah::rows::parquet {
namespace {

void require(bool condition, std::string_view problem) {
  if (!condition) throw pq::ParquetException(problem);
}

/// Room for values that are about to be overwritten.
template <class T>
T* room_for(std::size_t count, Buffer& buffer) {
  return reinterpret_cast<T*>(buffer.room(count * sizeof(T)));
}

/// The definition or the repetition levels of a page.
class Levels {
 public:
  explicit Levels(std::int16_t max) : max_(max) {}

  /// Each takes the levels off the front of `body`.
  void start(const pq::DataPageV1& page, pq::Encoding::type encoding,
             std::span<const std::uint8_t>& body) {
    if (max_ == 0) return;
    body = body.subspan(decoder_.SetData(encoding, max_, page.num_values(), body.data(),
                                         static_cast<std::int32_t>(body.size())));
  }
  void start(const pq::DataPageV2& page, std::int32_t length, std::span<const std::uint8_t>& body) {
    require(length >= 0 && length <= std::ssize(body), "levels are longer than their page");
    if (max_ > 0) decoder_.SetDataV2(length, max_, page.num_values(), body.data());
    body = body.subspan(length);
  }

  std::span<const std::int16_t> next(int count) {
    if (max_ == 0) return {};
    levels_.resize(count);
    require(decoder_.Decode(count, levels_.data()) == count, "a page has too few levels");
    return levels_;
  }

 private:
  std::int16_t max_;
  pq::LevelDecoder decoder_;
  std::vector<std::int16_t> levels_;
};

class ArrowDecoder final : public ChunkDecoder {
 public:
  ArrowDecoder(const pq::ColumnDescriptor& column, std::unique_ptr<pq::PageReader> pages,
               ChunkBytes& bytes)
      : column_(column),
        pages_(std::move(pages)),
        bytes_(bytes),
        definitions_(column.max_definition_level()),
        repetitions_(column.max_repetition_level()) {}

  Result<Run> next(std::size_t entries, std::size_t bytes) override {
    return attempt_reading([&] {
      while (left_ == 0) {
        if (page_ && page_->type() == pq::PageType::DICTIONARY_PAGE) forget_dictionary();
        page_ = pages_->NextPage();
        if (!page_) return Run{};
        if (page_->type() == pq::PageType::DICTIONARY_PAGE) return read_dictionary();
        start_page(keep_page());
      }
      return read_data(static_cast<int>(std::min({entries, left_, (bytes / entry_size_) + 1})));
    });
  }

  [[nodiscard]] bool needs_page() const override { return left_ == 0; }

 private:
  /// Arrow would keep the memory that it has decompressed the page into.
  void free_page() {
    auto* const buffer = dynamic_cast<arrow::ResizableBuffer*>(page_->buffer().get());
    if (buffer != nullptr) PARQUET_THROW_NOT_OK(buffer->Resize(0, /*shrink_to_fit=*/true));
  }

  void forget_dictionary() {
    free_page();
    decoded_ = Buffer();
    converted_ = Buffer();
  }

  std::span<const std::uint8_t> keep_page() {
    const std::string_view page(*page_->buffer());
    const std::string_view kept = unwrap(bytes_.keep(page));
    if (kept.data() != page.data()) free_page();
    return {reinterpret_cast<const std::uint8_t*>(kept.data()), kept.size()};
  }

  void start_values(pq::Encoding::type encoding, int count, std::span<const std::uint8_t> body) {
    arrow::MemoryPool* const pool = page_pool();
    indices_ = nullptr;
    if (encoding == pq::Encoding::RLE_DICTIONARY || encoding == pq::Encoding::PLAIN_DICTIONARY) {
      auto decoder = pq::MakeDictDecoder<pq::Int32Type>(nullptr, pool);
      indices_ = decoder.get();
      values_ = std::move(decoder);
    } else if (encoding == pq::Encoding::DELTA_BINARY_PACKED) {
      // DuckDB gives 32-bit values deltas of 33 bits, which only the wider decoder takes.
      values_ = pq::MakeDecoder(pq::Type::INT64, encoding, nullptr, pool);
    } else {
      values_ = pq::MakeDecoder(column_.physical_type(), encoding, &column_, pool);
    }
    values_->SetData(count, body.data(), static_cast<int>(body.size()));
  }

  Run read_dictionary() {
    const int count = static_cast<const pq::DictionaryPage&>(*page_).num_values();
    require(count >= 0 && count / 8 <= page_->size(), "a dictionary is shorter than it says");
    start_values(pq::Encoding::PLAIN, count, {page_->data(), page_->data() + page_->size()});
    return {.kind = Run::Kind::dictionary,
            .count = static_cast<std::size_t>(count),
            .values = read_values(count)};
  }

  void start_page(std::span<const std::uint8_t> body) {
    if (page_->type() == pq::PageType::DATA_PAGE) {
      const auto& page = static_cast<const pq::DataPageV1&>(*page_);
      repetitions_.start(page, page.repetition_level_encoding(), body);
      definitions_.start(page, page.definition_level_encoding(), body);
    } else {
      const auto& page = static_cast<const pq::DataPageV2&>(*page_);
      repetitions_.start(page, page.repetition_levels_byte_length(), body);
      definitions_.start(page, page.definition_levels_byte_length(), body);
    }
    const auto& page = static_cast<const pq::DataPage&>(*page_);
    left_ = page.num_values();
    // Values that share their beginnings may each be as long as the page.
    const bool may_swell = page.encoding() == pq::Encoding::DELTA_BYTE_ARRAY;
    constexpr std::size_t swelling = 64;
    entry_size_ = (body.size() / (may_swell ? std::min(left_ + 1, swelling) : left_ + 1)) + 1;
    start_values(page.encoding(), page.num_values(), body);
  }

  Run read_data(int count) {
    left_ -= count;
    Run run{.kind = indices_ != nullptr ? Run::Kind::indexed : Run::Kind::plain,
            .count = static_cast<std::size_t>(count),
            .definitions = definitions_.next(count),
            .repetitions = repetitions_.next(count)};
    if (const std::int16_t present = column_.max_definition_level(); present > 0) {
      count = static_cast<int>(std::ranges::count(run.definitions, present));
    }
    if (indices_ == nullptr) {
      run.values = read_values(count);
    } else if (count > 0) {
      auto* const indices = room_for<std::int32_t>(count, decoded_);
      require(indices_->DecodeIndices(count, indices) == count, "a page has too few indices");
      run.indices = {indices, indices + count};
    }
    return run;
  }

  template <class Type>
  std::span<const typename Type::c_type> read(int count) {
    auto* const values = room_for<typename Type::c_type>(count, decoded_);
    auto& decoder = dynamic_cast<pq::TypedDecoder<Type>&>(*values_);
    require(count == 0 || decoder.Decode(values, count) == count, "a page has too few values");
    return {values, values + count};
  }

  template <class Type, class Convert>
  PhysicalValues read_as(int count, Convert convert) {
    using Converted = std::invoke_result_t<Convert, const typename Type::c_type&>;
    auto* const values = room_for<Converted>(count, converted_);
    std::ranges::transform(read<Type>(count), values, convert);
    return std::span<const Converted>(values, count);
  }

  PhysicalValues read_values(int count) {
    const auto view = [](const void* start, std::size_t size) {
      return std::string_view(static_cast<const char*>(start), size);
    };
    switch (column_.physical_type()) {
      case pq::Type::BOOLEAN:
        return read<pq::BooleanType>(count);
      case pq::Type::INT32:
        if (values_->encoding() != pq::Encoding::DELTA_BINARY_PACKED)
          return read<pq::Int32Type>(count);
        return read_as<pq::Int64Type>(
            count, [](std::int64_t value) { return static_cast<std::int32_t>(value); });
      case pq::Type::INT64:
        return read<pq::Int64Type>(count);
      case pq::Type::FLOAT:
        return read<pq::FloatType>(count);
      case pq::Type::DOUBLE:
        return read<pq::DoubleType>(count);
      case pq::Type::INT96:
        return read_as<pq::Int96Type>(
            count, [&](const pq::Int96& value) { return view(&value, sizeof value); });
      case pq::Type::BYTE_ARRAY:
        return read_as<pq::ByteArrayType>(
            count, [&](const pq::ByteArray& value) { return view(value.ptr, value.len); });
      default:
        return read_as<pq::FLBAType>(count, [&, width = column_.type_length()](pq::FLBA value) {
          return view(value.ptr, width);
        });
    }
  }

  const pq::ColumnDescriptor& column_;
  std::unique_ptr<pq::PageReader> pages_;
  ChunkBytes& bytes_;
  std::shared_ptr<pq::Page> page_;
  /// The page's entries that have not been given, and about the size of one.
  std::size_t left_ = 0;
  std::size_t entry_size_ = 1;
  Levels definitions_;
  Levels repetitions_;
  std::unique_ptr<pq::Decoder> values_;
  /// The same, if the page is indexed.
  pq::DictDecoder<pq::Int32Type>* indices_ = nullptr;
  Buffer decoded_;
  Buffer converted_;
};

}  // namespace

std::unique_ptr<ChunkDecoder> make_chunk_decoder(const pq::ColumnDescriptor& column,
                                                 std::unique_ptr<pq::PageReader> pages,
                                                 ChunkBytes& bytes) {
  return std::make_unique<ArrowDecoder>(column, std::move(pages), bytes);
}

}  // namespace howdah::rows::parquet
