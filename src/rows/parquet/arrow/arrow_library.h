// What the module's files share. The functions throw, as those of Library do not.
#pragma once

#include <arrow/memory_pool.h>

#include <memory>
#include <string>
#include <string_view>

#include "rows/parquet/library.h"

namespace parquet {
class ColumnDescriptor;
class PageReader;
}  // namespace parquet

namespace howdah::rows::parquet {

namespace pq = ::parquet;

/// For the pages that are read.
arrow::MemoryPool* page_pool();

std::unique_ptr<ParsedFile> parse_footer(std::string_view footer);
/// `pages` reads `bytes`.
std::unique_ptr<ChunkDecoder> make_chunk_decoder(const pq::ColumnDescriptor& column,
                                                 std::unique_ptr<pq::PageReader> pages,
                                                 ChunkBytes& bytes);

/// Like `attempt`, for work in which whatever Arrow throws means that the file is damaged.
template <class Work>
auto attempt_reading(Work work) {
  return attempt([&] {
    try {
      return work();
    } catch (const Error&) {
      throw;
    } catch (const std::exception& error) {
      std::string_view cause = error.what();
      fail(ErrorCode::corrupt, "it is damaged: {}", cause.substr(0, cause.find('\n')));
    }
  });
}

}  // namespace howdah::rows::parquet
