#include "store/writer.h"

#include "base/error.h"

namespace howdah {

void Writer::write_at(std::uint64_t /*offset*/, std::string_view /*bytes*/) {
  fail(ErrorCode::unsupported, "this store writes a file only from start to end");
}

}  // namespace howdah
