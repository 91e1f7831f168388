#include "rows/stored/formats.h"

#include "rows/bytes/file_kind.h"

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

}  // namespace

std::unique_ptr<RowSource> open_records(const FileRange& /*range*/, std::string_view /*head*/,
                                        const ReadOptions& /*options*/) {
  return nullptr;
}

bool is_splittable(const std::string& /*name*/, std::string_view head,
                   const ReadOptions& /*options*/) {
  return !is_compressed(head);
}

std::unique_ptr<RangeContent> open_content(const FileRange& range, std::string_view /*head*/) {
  return std::make_unique<PlainContent>(range);
}

}  // namespace howdah::rows
