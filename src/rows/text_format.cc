#include "rows/text_format.h"

#include <optional>

#include "rows/bytes/encoding.h"
#include "rows/text/formatter.h"

namespace howdah::rows {
namespace {

class TextPack final : public Pack {
 public:
  TextPack(const Formatter& formatter, const Codec* codec) : formatter_(formatter), codec_(codec) {}

  void add(const Batch& batch) override { formatter_.append(batch, text_); }
  void seal() override {
    if (is_framed()) codec_->make_frame(text(), frame_);
  }
  [[nodiscard]] std::size_t size() const override {
    return frame_.size() > 0 ? frame_.size() : text_.size();
  }
  void clear() override {
    text_.recycle();
    frame_.recycle();
  }

  [[nodiscard]] bool is_framed() const { return codec_ != nullptr; }
  [[nodiscard]] std::string_view text() const { return text_.view(); }
  [[nodiscard]] std::string_view frame() const { return frame_.view(); }

 private:
  const Formatter& formatter_;
  const Codec* codec_;
  Buffer text_;
  Buffer frame_;
};

class TextWriter final : public PackWriter {
 public:
  TextWriter(const TextFormatOptions& options, ByteSink out)
      : codec_(options.codec.get()), out_(std::move(out)) {
    if (!options.encoding.empty()) recoder_.emplace("UTF-8", options.encoding, options.name);
    if (codec_ != nullptr) compressor_ = codec_->start(out_);
    write_text(options.header);
  }

  void write(Pack& pack) override {
    const auto& rows = dynamic_cast<TextPack&>(pack);
    rows.is_framed() ? compressor_->write(rows.text(), rows.frame()) : write_text(rows.text());
  }
  void finish() override {
    if (compressor_) compressor_->finish();
  }

 private:
  void write_text(std::string_view text) {
    if (text.empty()) return;
    if (recoder_) {
      encoded_.recycle();
      if (recoder_->convert(text, encoded_) != text.size()) recoder_->refuse();
      text = encoded_.view();
    }
    if (codec_ == nullptr) return out_(text);
    frame_.recycle();
    codec_->make_frame(text, frame_);
    compressor_->write(text, frame_.view());
  }

  const Codec* codec_;
  ByteSink out_;
  std::unique_ptr<Compressor> compressor_;
  std::optional<Recoder> recoder_;
  Buffer encoded_;
  Buffer frame_;
};

class TextFormat final : public FileFormat {
 public:
  TextFormat(TextFormatOptions options, Columns columns)
      : options_(std::move(options)), formatter_(options_.layout, std::move(columns)) {}

  [[nodiscard]] std::unique_ptr<Pack> make_pack() const override {
    // An encoding has state, so its text is encoded in order, and only then compressed.
    return std::make_unique<TextPack>(formatter_,
                                      options_.encoding.empty() ? options_.codec.get() : nullptr);
  }
  [[nodiscard]] std::size_t row_overhead() const override { return formatter_.row_overhead(); }
  [[nodiscard]] std::string extension() const override {
    return fmt::format("{}{}", extension_of(options_.layout.syntax),
                       options_.codec != nullptr ? options_.codec->extension : "");
  }
  [[nodiscard]] std::unique_ptr<PackWriter> start_file(ByteSink out) const override {
    return std::make_unique<TextWriter>(options_, std::move(out));
  }

 private:
  TextFormatOptions options_;
  Formatter formatter_;
};

}  // namespace

std::unique_ptr<FileFormat> make_text_format(TextFormatOptions options, Columns columns) {
  return std::make_unique<TextFormat>(std::move(options), std::move(columns));
}

}  // namespace howdah::rows
