// A pack becomes one page of each column, in its own thread. The writer only joins pages into the
// chunks of a row group, and renumbers those that have a dictionary.

#include <algorithm>
#include <array>
#include <functional>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/text.h"
#include "base/worker_pool.h"
#include "rows/bytes/codec.h"
#include "rows/parquet/marks.h"
#include "rows/parquet/parquet.h"
#include "rows/parquet/write/chunk_builder.h"
#include "rows/parquet/write/column_parser.h"
#include "rows/types/schema.h"

namespace howdah::rows::parquet {
namespace {

/// A row group ends at whichever comes first.
constexpr std::size_t group_memory = std::size_t{32} << 20;
constexpr std::uint64_t group_rows = std::uint64_t{1} << 20;
/// What a chunk counts for while the footer waits. It ends a very wide file before that is large.
constexpr std::size_t chunk_weight = std::size_t{2} << 10;

/// Rows too few for pages of their own, as a pack of a very wide table has, wait for more.
constexpr std::size_t few_rows = 1024;
constexpr std::size_t few_bytes_per_column = std::size_t{16} << 10;
constexpr std::size_t max_waiting_rows = 8192;
constexpr std::size_t max_waiting_bytes = std::size_t{4} << 20;

struct CodecNames {
  /// The extension of Hadoop's codec, and ours, which is Spark's.
  std::string_view hadoop;
  std::string_view extension;
};
/// In the order of Compression.
constexpr std::array<CodecNames, 5> codecs{{{"", ".parquet"},
                                            {".snappy", ".snappy.parquet"},
                                            {".gz", ".gz.parquet"},
                                            {".zst", ".zstd.parquet"},
                                            {".lz4", ".lz4raw.parquet"}}};

/// What the packs and files of a format share.
struct Design {
  std::vector<ColumnParser> parsers;
  /// Without row groups.
  Footer footer;
  Compression compression = Compression::none;

  [[nodiscard]] std::unique_ptr<PageMaker> page_maker() const {
    return unwrap(load_module<Library>().page_maker(compression));
  }
  template <class Column>
  [[nodiscard]] std::vector<Column> one_for_each_field() const {
    return {footer.fields.begin(), footer.fields.end()};
  }
};

class ParquetPack final : public Pack {
 public:
  explicit ParquetPack(const Design& design)
      : design_(design), pages_(design.one_for_each_field<ColumnPage>()), peaks_(pages_.size()) {}

  void add(const Batch& batch) override {
    const std::size_t width = pages_.size();
    // Once a row has failed, the other columns look only for an earlier one.
    std::size_t rows = batch.offsets.size();
    std::size_t bad_column = width;
    for (std::size_t column = 0; column < width && rows > 0; ++column) {
      const std::size_t taken = design_.parsers[column].add(
          batch.values.first(rows * width).subspan(column), width, pages_[column].values());
      if (taken < rows) bad_column = column;
      rows = taken;
    }
    if (bad_column < width) {
      throw BadRow(batch.offsets[rows], design_.parsers[bad_column].complaint(
                                            batch.values[(rows * width) + bad_column]));
    }
    rows_ += rows;
  }

  void seal() override {
    note_sizes();
    const std::size_t few_bytes = std::min(few_bytes_per_column * pages_.size(), max_waiting_bytes);
    if (rows_ < few_rows && size() <= few_bytes) return;
    for (ColumnPage& page : pages_) page.seal(maker());
    is_sealed_ = true;
  }

  [[nodiscard]] std::size_t size() const override {
    std::size_t size = 0;
    for (const ColumnPage& page : pages_) size += page.size();
    return size;
  }

  void clear() override {
    constexpr std::size_t spare_bytes = std::size_t{1} << 20;
    // Each page keeps the memory of its largest content, which adds up if that moves about.
    if (std::ranges::fold_left(peaks_, std::size_t{0}, std::plus()) >
        peak_ + (peak_ / 2) + spare_bytes) {
      pages_ = design_.one_for_each_field<ColumnPage>();
      std::ranges::fill(peaks_, 0);
      peak_ = 0;
    }
    for (ColumnPage& page : pages_) page.clear();
    rows_ = 0;
    is_sealed_ = false;
  }

  /// Neither may be sealed.
  void append(ParquetPack& more) {
    for (std::size_t i = 0; i < pages_.size(); ++i)
      pages_[i].values().append(more.pages_[i].values());
    rows_ += more.rows_;
    note_sizes();
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] bool is_sealed() const { return is_sealed_; }
  ColumnPage& page(std::size_t column) { return pages_[column]; }
  PageMaker& maker() {
    if (!maker_) maker_ = design_.page_maker();
    return *maker_;
  }

 private:
  void note_sizes() {
    std::size_t total = 0;
    for (std::size_t i = 0; i < pages_.size(); ++i) {
      peaks_[i] = std::max(peaks_[i], pages_[i].values().size());
      total += pages_[i].values().size();
    }
    peak_ = std::max(peak_, total);
  }

  const Design& design_;
  std::vector<ColumnPage> pages_;
  /// The most that each page has held, and all at once.
  std::vector<std::size_t> peaks_;
  std::size_t peak_ = 0;
  std::unique_ptr<PageMaker> maker_;
  std::size_t rows_ = 0;
  bool is_sealed_ = false;
};

class ParquetWriter final : public PackWriter {
 public:
  ParquetWriter(const Design& design, ByteSink out)
      : design_(design),
        out_(std::move(out)),
        footer_(design.footer),
        chunks_(design.one_for_each_field<ChunkBuilder>()),
        waiting_(design) {
    out_(magic);
  }

  void write(Pack& pack) override {
    auto& rows = dynamic_cast<ParquetPack&>(pack);
    if (rows.is_sealed()) {
      add_waiting();
      for (std::size_t i = 0; i < chunks_.size(); ++i) chunks_[i].add(rows.page(i), rows.maker());
      rows_ += rows.rows();
    } else {
      waiting_.append(rows);
      if (waiting_.rows() >= max_waiting_rows || waiting_.size() >= max_waiting_bytes)
        add_waiting();
    }
    rows.clear();
    if (rows_ >= group_rows || total(&ChunkBuilder::memory) >= group_memory) end_group();
  }

  void finish() override {
    add_waiting();
    end_group();
    std::string end = unwrap(load_module<Library>().serialize(footer_, design_.compression));
    const auto length = static_cast<std::uint32_t>(end.size());
    end.append(reinterpret_cast<const char*>(&length), sizeof length).append(magic);
    out_(end);
  }

  [[nodiscard]] std::size_t pending_bytes() const override {
    return total(&ChunkBuilder::size) + waiting_.size() +
           (footer_.groups.size() * chunks_.size() * chunk_weight);
  }

 private:
  [[nodiscard]] std::size_t total(std::size_t (ChunkBuilder::*measure)() const) const {
    std::size_t sum = 0;
    for (const ChunkBuilder& chunk : chunks_) sum += (chunk.*measure)();
    return sum;
  }

  /// Seals the waiting rows. If they are many, the columns are shared out between threads.
  void add_waiting() {
    if (waiting_.rows() == 0) return;
    const auto add_every = [this](std::size_t step, std::size_t first) {
      const std::unique_ptr<PageMaker> maker = design_.page_maker();
      for (std::size_t i = first; i < chunks_.size(); i += step) {
        waiting_.page(i).seal(*maker);
        chunks_[i].add(waiting_.page(i), *maker);
      }
    };
    constexpr std::size_t bytes_per_thread = std::size_t{512} << 10;
    const std::size_t threads =
        std::min(available_cores(), (waiting_.size() / bytes_per_thread) + 1);
    WorkerPool pool(threads);
    std::vector<Future<void>> others;
    for (std::size_t i = 1; i < threads; ++i) {
      others.push_back(pool.submit([=] { add_every(threads, i); }));
    }
    add_every(threads, 0);
    for (Future<void>& other : others) other.get();
    rows_ += waiting_.rows();
    waiting_.clear();
  }

  void end_group() {
    if (rows_ == 0) return;
    const std::unique_ptr<PageMaker> maker = design_.page_maker();
    RowGroup& group = footer_.groups.emplace_back(std::exchange(rows_, 0));
    for (ChunkBuilder& chunk : chunks_) {
      offset_ += group.chunks.emplace_back(chunk.flush(offset_, *maker, out_)).length;
    }
  }

  const Design& design_;
  ByteSink out_;
  std::uint64_t offset_ = magic.size();
  Footer footer_;
  std::vector<ChunkBuilder> chunks_;
  /// In the chunks.
  std::uint64_t rows_ = 0;
  ParquetPack waiting_;
};

class ParquetFormat final : public FileFormat {
 public:
  ParquetFormat(const Columns& columns, Compression compression)
      : design_{.footer = {.schema_name = "schema",
                           .created_by = fmt::format("howdah version {}", build_version())},
                .compression = compression} {
    load_module<Library>();
    design_.footer.properties.emplace(version_key, marks_version);
    std::unordered_set<std::string> names;
    for (std::size_t i = 0; i < columns.count; ++i) {
      const std::string& name = columns.names[i];
      if (!is_utf8(name) || !names.insert(name).second) {
        fail(ErrorCode::bad_input, "the column name '{}' {}; give other names with --columns",
             terminal_safe(name), is_utf8(name) ? "comes twice" : "is not UTF-8");
      }
      add_column(name, columns.types[i]);
    }
  }

  [[nodiscard]] std::unique_ptr<Pack> make_pack() const override {
    return std::make_unique<ParquetPack>(design_);
  }
  [[nodiscard]] std::size_t row_overhead() const override {
    constexpr std::size_t widest_value = 16;
    return design_.parsers.size() * widest_value;
  }
  [[nodiscard]] std::string extension() const override {
    return std::string(codecs.at(std::to_underlying(design_.compression)).extension);
  }
  [[nodiscard]] std::unique_ptr<PackWriter> start_file(ByteSink out) const override {
    return std::make_unique<ParquetWriter>(design_, std::move(out));
  }

 private:
  void add_column(const std::string& name, const ColumnType& type) {
    const ColumnParser& parser = design_.parsers.emplace_back(name, type);
    design_.footer.fields.push_back(parser.field());
    if (parser.needs_mark()) {
      design_.footer.properties.emplace(std::string(type_key) + name, type_name(type));
    }
  }

  Design design_;
};

}  // namespace

Compression find_compression(std::string_view name) {
  if (name.empty()) return Compression::snappy;
  if (const Result<const Codec*> codec = attempt([&] { return find_codec(name); })) {
    const std::string_view extension =
        *codec == nullptr ? "" : std::string_view((*codec)->extension);
    const auto* const found = std::ranges::find(codecs, extension, &CodecNames::hadoop);
    if (found != codecs.end()) return static_cast<Compression>(found - codecs.begin());
  }
  fail(ErrorCode::usage,
       "--compress {} is not one of Parquet's; use snappy, gzip, zstd, lz4 or none", name);
}

Columns complete(Columns columns) {
  columns.names.resize(columns.count);
  columns.types.resize(columns.count);
  for (std::size_t i = 0; i < columns.count; ++i) {
    if (columns.names[i].empty()) columns.names[i] = fmt::format("_c{}", i);
  }
  return columns;
}

std::unique_ptr<FileFormat> make_format(const Columns& columns, Compression compression) {
  return std::make_unique<ParquetFormat>(complete(columns), compression);
}

}  // namespace howdah::rows::parquet
