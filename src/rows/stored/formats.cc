#include "rows/stored/formats.h"

#include "rows/bytes/bzip2_range.h"
#include "rows/bytes/codec.h"
#include "rows/bytes/file_kind.h"
#include "rows/parquet/parquet.h"
#include "rows/stored/sequence_range.h"

namespace howdah::rows {
namespace {

class PlainContent final : public RangeContent {
 public:
  explicit PlainContent(const FileRange& range)
      : bytes_(stream_from(range, range.offset)), length_(range.length) {}

  std::size_t read(std::span<char> buffer) override { return bytes_->read(buffer); }
  [[nodiscard]] std::optional<std::uint64_t> own_size() const override { return length_; }

 private:
  std::unique_ptr<Source> bytes_;
  std::uint64_t length_;
};

class Bzip2Content final : public RangeContent {
 public:
  explicit Bzip2Content(const FileRange& range)
      : text_(stream_from(range, range.offset), range.name, range.offset, range.end()) {}

  std::size_t read(std::span<char> buffer) override { return text_.read(buffer); }
  [[nodiscard]] std::optional<std::uint64_t> own_size() const override { return text_.own_size(); }

 private:
  Bzip2Range text_;
};

}  // namespace

std::unique_ptr<RowSource> open_records(const FileRange& range, std::string_view head,
                                        const ReadOptions& options) {
  if (is_sequence_file(head)) return open_sequence_range(range, options);
  if (is_parquet(head)) return parquet::open_source(range, options.utf8_advice);
  return nullptr;
}

bool is_splittable(const std::string& name, std::string_view head, const ReadOptions& options) {
  if (is_sequence_file(head) || is_parquet(head)) return true;
  const Codec* codec = codec_of(name, head, options.codec.get());
  // A NUL is the sign of a codec that has no magic, in a file whose name does not tell it either.
  if (codec == nullptr) return !head.contains('\0');
  return codec == &bzip2_codec() && codec == codec_of(name, head);
}

std::unique_ptr<RangeContent> open_content(const FileRange& range, std::string_view head) {
  if (codec_of(range.name, head) == &bzip2_codec()) return std::make_unique<Bzip2Content>(range);
  return std::make_unique<PlainContent>(range);
}

}  // namespace howdah::rows
