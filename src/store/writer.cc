#include "store/writer.h"

#include "base/error.h"

namespace howdah {

void Writer::write_at(std::uint64_t /*offset*/, std::string_view /*bytes*/) {
  fail(ErrorCode::unsupported, "this store writes a file only from start to end");
}

void Writer::write_part(std::size_t /*index*/, const std::function<void(Writer&)>& /*fill*/) {
  fail(ErrorCode::unsupported, "this store does not join parts");
}

}  // namespace howdah
