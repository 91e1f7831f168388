#include "store/batch_opening.h"

#include <algorithm>
#include <utility>

namespace howdah {
namespace {

class MemoryReader final : public Reader {
 public:
  explicit MemoryReader(std::string bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
  [[nodiscard]] std::uint64_t part_size() const override {
    return std::max<std::uint64_t>(size(), 1);
  }

  void stream(std::uint64_t offset, std::uint64_t length, const ByteSink& sink) override {
    if (offset > size() || length > size() - offset) {
      fail(ErrorCode::usage, "{} bytes at offset {} lie outside a file of {}", length, offset,
           size());
    }
    if (length > 0) sink(std::string_view(bytes_).substr(offset, length));
  }

 private:
  std::string bytes_;
};

}  // namespace

std::unique_ptr<Reader> FoundFile::open() && {
  return content ? std::make_unique<MemoryReader>(unwrap(*std::move(content))) : finish();
}

}  // namespace howdah
