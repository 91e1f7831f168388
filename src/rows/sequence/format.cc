#include "rows/sequence/format.h"

#include <utility>

#include "base/cancel.h"
#include "base/random.h"
#include "rows/sequence/header.h"
#include "rows/text/formatter.h"

namespace howdah::rows {
namespace {

using namespace std::string_view_literals;
using sequence::append_length;
using sequence::append_text;

/// The records between two syncs, which fit any file since they hold no marker.
class Stretch {
 public:
  explicit Stretch(const SequenceFormatOptions& options)
      : codec_(options.codec), by_record_(options.by_record) {}

  /// Empties `line` as soon as it can, since a row may be long.
  void add(Buffer& line) {
    const std::string_view row = line.view().substr(0, line.size() - 1);
    const std::size_t start = texts_.size();
    codec_ == nullptr ? add_plain(row) : append_text(row, texts_);
    line.recycle();
    if (codec_ == nullptr) return;
    if (by_record_) return add_compressed_value();
    append_length(texts_.size() - start, lengths_);
    ++count_;
  }

  void seal() {
    if (count_ == 0) return;
    append_length(count_, bytes_);
    Buffer value_lengths;
    for (std::size_t i = 0; i < count_; ++i) append_length(0, value_lengths);
    Buffer values;
    for (Buffer* stream : {&lengths_, &texts_, &value_lengths, &values}) {
      append_text(compressed(*stream), bytes_);
    }
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_.view(); }

  void clear() {
    for (Buffer* buffer : {&bytes_, &texts_, &lengths_, &stream_}) buffer->recycle();
    count_ = 0;
  }

 private:
  void add_plain(std::string_view row) {
    lengths_.truncate(0);
    append_length(row.size(), lengths_);
    const auto size = static_cast<std::uint32_t>(lengths_.size() + row.size());
    append_number(size, bytes_);
    append_number(size, bytes_);
    append_text(row, bytes_);
  }

  void add_compressed_value() {
    constexpr auto empty_key = "\0\0\0\0"sv;
    const std::string_view value = compressed(texts_);
    append_number(static_cast<std::uint32_t>(empty_key.size() + value.size()), bytes_);
    append_number(static_cast<std::uint32_t>(empty_key.size()), bytes_);
    bytes_.append(empty_key);
    bytes_.append(value);
  }

  /// Empties `bytes`.
  std::string_view compressed(Buffer& bytes) {
    throw_if_cancelled();
    stream_.recycle();
    codec_->compress(bytes.view(), stream_);
    bytes.recycle();
    return stream_.view();
  }

  const Codec* codec_;
  bool by_record_;
  Buffer bytes_;
  /// Of the block being filled.
  std::size_t count_ = 0;
  Buffer texts_;
  Buffer lengths_;
  Buffer stream_;
};

class SequencePack final : public Pack {
 public:
  SequencePack(const Formatter& formatter, const SequenceFormatOptions& options)
      : formatter_(formatter), stretch_(options) {}

  void add(const Batch& batch) override {
    for (std::size_t i = 0; i < batch.offsets.size(); ++i) {
      const std::size_t width = batch.values.size() / batch.offsets.size();
      Batch row{.values = batch.values.subspan(i * width, width),
                .offsets = batch.offsets.subspan(i, 1)};
      for (const Value& value : row.values) row.bytes += value.is_null() ? 0 : value.size;
      formatter_.append(row, line_);
      stretch_.add(line_);
    }
  }
  void seal() override { stretch_.seal(); }
  [[nodiscard]] std::size_t size() const override { return bytes().size(); }
  void clear() override {
    stretch_.clear();
    line_.recycle();
  }

  [[nodiscard]] std::string_view bytes() const { return stretch_.bytes(); }

 private:
  const Formatter& formatter_;
  Stretch stretch_;
  Buffer line_;
};

class SequenceWriter final : public PackWriter {
 public:
  SequenceWriter(const SequenceFormatOptions& options, ByteSink out) : out_(std::move(out)) {
    const bool is_value = options.codec != nullptr && options.by_record;
    header_ = {.key_class = std::string(is_value ? sequence::bytes_class : sequence::text_class),
               .value_class = std::string(is_value ? sequence::text_class : sequence::null_class),
               .codec = options.codec,
               .has_blocks = options.codec != nullptr && !is_value,
               .sync = std::string(sequence::sync_escape) + random_bytes(sequence::marker_size)};
    Buffer start;
    append_header(header_, start);
    out_(start.view());
    if (options.header.empty()) return;
    Stretch names(options);
    Buffer line(options.header);
    names.add(line);
    names.seal();
    write_stretch(names.bytes());
  }

  void write(Pack& pack) override { write_stretch(dynamic_cast<SequencePack&>(pack).bytes()); }
  void finish() override {}

 private:
  void write_stretch(std::string_view bytes) {
    if (bytes.empty()) return;
    if (std::exchange(has_records_, true) || header_.has_blocks) out_(header_.sync);
    out_(bytes);
  }

  ByteSink out_;
  sequence::Header header_;
  bool has_records_ = false;
};

class SequenceFormat final : public FileFormat {
 public:
  SequenceFormat(SequenceFormatOptions options, Columns columns)
      : options_(std::move(options)), formatter_(options_.layout, std::move(columns)) {}

  [[nodiscard]] std::unique_ptr<Pack> make_pack() const override {
    return std::make_unique<SequencePack>(formatter_, options_);
  }
  [[nodiscard]] std::size_t row_overhead() const override {
    return formatter_.row_overhead() + (options_.by_record ? 64 : 12);
  }
  [[nodiscard]] std::string extension() const override { return ".seq"; }
  [[nodiscard]] std::unique_ptr<PackWriter> start_file(ByteSink out) const override {
    return std::make_unique<SequenceWriter>(options_, std::move(out));
  }

 private:
  SequenceFormatOptions options_;
  Formatter formatter_;
};

}  // namespace

std::unique_ptr<FileFormat> make_sequence_format(SequenceFormatOptions options, Columns columns) {
  return std::make_unique<SequenceFormat>(std::move(options), std::move(columns));
}

}  // namespace howdah::rows
