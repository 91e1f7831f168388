#include "rows/file_text.h"

#include "rows/bytes/encoding.h"
#include "rows/bytes/file_kind.h"
#include "rows/sequence/rows.h"

namespace howdah::rows {

std::unique_ptr<Lookahead> open_file_text(std::unique_ptr<Source> file, const std::string& name,
                                          const ReadOptions& options) {
  auto bytes = std::make_unique<Lookahead>(std::move(file));
  if (!is_sequence_file(bytes->peek(head_size))) {
    return open_text(std::move(bytes), name, options.encoding, options.codec.get());
  }
  auto text = std::make_unique<Lookahead>(sequence_text(std::move(bytes), name, options.layout));
  if (options.encoding.empty()) return text;
  return std::make_unique<Lookahead>(decode(std::move(text), options.encoding, name));
}

}  // namespace howdah::rows
