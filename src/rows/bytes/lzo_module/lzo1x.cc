#include <lzo/lzo1x.h>

#include <array>

#include "rows/bytes/lzo.h"

namespace howdah::rows {
namespace {

class Lzo1x final : public Lzo {
 public:
  std::optional<std::size_t> pack(std::string_view from, std::span<char> to) override {
    alignas(lzo_align_t) std::array<char, LZO1X_1_MEM_COMPRESS> work;
    return run(lzo1x_1_compress, from, to, work.data());
  }
  std::optional<std::size_t> unpack(std::string_view from, std::span<char> to) override {
    return run(lzo1x_decompress_safe, from, to, nullptr);
  }

 private:
  std::optional<std::size_t> run(lzo_compress_t function, std::string_view from, std::span<char> to,
                                 void* work) const {
    lzo_uint size = to.size();
    if (!is_ready_ || function(reinterpret_cast<const lzo_byte*>(from.data()), from.size(),
                               reinterpret_cast<lzo_byte*>(to.data()), &size, work) != LZO_E_OK) {
      return std::nullopt;
    }
    return size;
  }

  bool is_ready_ = lzo_init() == LZO_E_OK;
};

}  // namespace
}  // namespace howdah::rows

HOWDAH_MODULE(howdah::rows::Lzo, howdah::rows::Lzo1x)
