#include "rows/parquet/write/chunk_builder.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace howdah::rows::parquet {
namespace {

constexpr std::size_t max_dictionary = std::size_t{1} << 20;
constexpr std::size_t max_entries = std::size_t{1} << 15;
constexpr std::size_t max_kept = std::size_t{36} << 20;

}  // namespace

void ChunkBuilder::add(ColumnPage& page, PageMaker& maker) {
  chunk_.values += page.values().rows();
  chunk_.nulls += page.values().nulls;
  statistics_.merge(*field_, page.statistics());
  const Dictionary* its = page.dictionary();
  if (its == nullptr || chunk_.plain_pages > 0 || dictionary_.entries() > max_entries ||
      dictionary_.plain().size() + its->plain().size() > max_dictionary) {
    chunk_.uncompressed_length += page.append_plain(maker, pages_);
    ++chunk_.plain_pages;
    return;
  }
  std::string_view entries = its->plain();
  numbers_.clear();
  dictionary_.add(entries, its->entries(), std::numeric_limits<std::size_t>::max(), numbers_);
  chunk_.uncompressed_length += page.append_indexed(numbers_, dictionary_.entries(), maker, pages_);
  ++chunk_.indexed_pages;
}

ColumnChunk ChunkBuilder::flush(std::uint64_t offset, PageMaker& maker, const ByteSink& out) {
  ColumnChunk chunk = std::exchange(chunk_, {});
  if (chunk.indexed_pages > 0) {
    Buffer page;
    chunk.uncompressed_length += unwrap(
        maker.append(Run::Kind::dictionary, dictionary_.entries(), dictionary_.plain(), page));
    chunk.dictionary_length = page.size();
    out(page.view());
  }
  out(pages_.view());
  chunk.offset = offset;
  chunk.length = chunk.dictionary_length + pages_.size();
  chunk.bounds = std::exchange(statistics_, {}).bounds();
  dictionary_ = Dictionary(width_of(*field_));
  // The memory serves again, unless this column has come to need far less, or had a huge value.
  peak_ = std::max(peak_, pages_.size());
  if (pages_.size() < peak_ / 2 || peak_ > max_kept) {
    pages_ = Buffer();
    peak_ = 0;
  }
  pages_.truncate(0);
  return chunk;
}

}  // namespace howdah::rows::parquet
