#include "rows/stored/prefetcher.h"

#include <algorithm>

#include "rows/bytes/file_kind.h"
#include "rows/file_text.h"
#include "rows/stored/formats.h"
#include "rows/stored/stretch.h"
#include "rows/stored/text_piece.h"
#include "store/local/local_store.h"

namespace howdah::rows {
namespace {

constexpr std::size_t max_files_ahead = 32;
constexpr std::uint64_t max_memory = std::uint64_t{48} << 20;
/// A file up to this size is read at once; of a larger one, only `start_size`.
constexpr std::uint64_t small_file = std::uint64_t{4} << 20;
constexpr std::uint64_t start_size = std::uint64_t{256} << 10;
constexpr std::uint64_t max_decompressed = std::uint64_t{12} << 20;
constexpr std::uint64_t usual_ratio = 6;

/// A file whose first bytes are at hand.
class StartedReader final : public Reader {
 public:
  StartedReader(std::unique_ptr<Reader> file, std::uint64_t count)
      : file_(std::move(file)), size_(file_->size()) {
    count = std::min(count, size_);
    file_->read(0, {start_.room(count), count});
    start_.grow(count);
  }

  [[nodiscard]] std::string_view start() const { return start_.view(); }
  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] bool may_grow() const override { return file_->may_grow(); }
  [[nodiscard]] std::uint64_t part_size() const override { return file_->part_size(); }

  /// Hides all from `size` on.
  void end_at(std::uint64_t size) {
    size_ = size;
    start_.truncate(std::min<std::uint64_t>(start_.size(), size));
  }

  void stream(std::uint64_t offset, std::uint64_t length, const ByteSink& sink) override {
    if (!holds(offset, length)) return file_->stream(offset, length, sink);
    sink(start().substr(offset, length));
  }

  void read(std::uint64_t offset, std::span<char> buffer) override {
    if (!holds(offset, buffer.size())) return file_->read(offset, buffer);
    start().copy(buffer.data(), buffer.size(), offset);
  }

 private:
  [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t length) const {
    return offset <= start_.size() && length <= start_.size() - offset;
  }

  std::unique_ptr<Reader> file_;
  std::uint64_t size_;
  Buffer start_;
};

/// Plain text that a writer has open ends with its last whole line: the rest may be half a row.
std::shared_ptr<StartedReader> open_settled(Store& store, const StoredFile& file,
                                            std::uint64_t count, const ReadOptions& options) {
  auto reader = std::make_shared<StartedReader>(file.open(store), count);
  if (!reader->may_grow() || file.from) return reader;
  const std::string_view head = reader->start().substr(0, sniffed_size);
  if (codec_of(file.path, head, options.codec.get()) != nullptr || head.contains('\0') ||
      is_sequence_file(head) || is_parquet(head)) {
    return reader;
  }
  const std::uint64_t whole = end_of_whole_lines(*reader, 0, reader->size(), "\r\n");
  if (whole == reader->size()) return reader;
  // A file that has been closed needs no last line end, but may have grown since it was opened.
  if (!unwrap(store.is_being_written(file.path).result().transform_error(since_listing))) {
    return std::make_shared<StartedReader>(file.open(store), count);
  }
  reader->end_at(whole);
  return reader;
}

/// `text`, with about `count` bytes read already. An error among them waits for its turn.
std::unique_ptr<Lookahead> read_early(std::unique_ptr<Lookahead> text, std::size_t count) {
  Buffer early;
  early.room(count);
  bool ended = false;
  Result<void> outcome = attempt([&] {
    while (!ended && early.size() < count) {
      throw_if_cancelled();
      const std::size_t got = text->read({early.data() + early.size(), count - early.size()});
      early.grow(got);
      ended = got == 0;
    }
  });
  if (ended) text.reset();
  return std::make_unique<Lookahead>(
      make_source([text = std::move(text), early = std::move(early), outcome = std::move(outcome),
                   given = std::size_t{0}](std::span<char> buffer) mutable -> std::size_t {
        if (given < early.size()) {
          const std::size_t got = early.view().copy(buffer.data(), buffer.size(), given);
          given += got;
          return got;
        }
        early = Buffer();
        unwrap(outcome);
        return text ? text->read(buffer) : 0;
      }));
}

/// What is read ahead of one file. It goes by the listed size, which is known before opening.
struct Allowance {
  explicit Allowance(std::uint64_t size)
      : stored(size <= small_file ? std::max(size, start_size) : start_size),
        decompressed(std::min(size * usual_ratio, max_decompressed)),
        memory(stored + decompressed + (size > small_file ? 2 * small_file : 0)) {}

  std::uint64_t stored;
  std::uint64_t decompressed;
  std::uint64_t memory;
};

FileRange range_of(const Piece& piece, const StoredFile& file, FileRange whole) {
  const bool is_listed = file.entry && file.entry->type == EntryType::file;
  const bool is_last = piece.length == Piece::to_the_end ||
                       (is_listed && piece.offset + piece.length >= file.entry->size);
  if (piece.offset + (is_last ? 0 : piece.length) > whole.length) {
    fail(ErrorCode::changed, "{}: has been cut short since it was listed", whole.name);
  }
  whole.offset = piece.offset;
  whole.length = is_last ? whole.length - piece.offset : piece.length;
  return whole;
}

OpenedFile open_piece(const FileRange& range, std::string_view head, const Piece& piece,
                      const ReadOptions& options) {
  OpenedFile opened{.name = range.name, .records = open_records(range, head, options)};
  if (opened.records) return opened;
  opened.edges = std::make_unique<Edges>();
  opened.records = open_text_piece(range, head, options, piece.begins, *opened.edges);
  return opened;
}

OpenedFile open_file(Store& store, const StoredFile& file, const Piece& piece,
                     const ReadOptions& options) {
  const Allowance allowance(file.listed_size());
  const auto reader = open_settled(store, file, allowance.stored, options);
  FileRange range = range_of(piece, file,
                             {.file = reader,
                              .name = store.url(file.path),
                              .length = reader->size(),
                              .is_local = is_local(store)});
  const std::string_view head = reader->start().substr(0, sniffed_size);
  if (file.from && (*file.from > 0 || reader->size() != file.listed_size())) {
    const FileRange stretch{.file = reader,
                            .name = range.name,
                            .offset = *file.from,
                            .length = file.listed_size() - *file.from};
    return {.name = *file.from > 0 ? fmt::format("{} after byte {}", range.name, *file.from)
                                   : range.name,
            .text = open_stretch(stretch, reader->start(), options)};
  }
  if (range.length < reader->size()) {
    if (is_splittable(range.name, head, options)) return open_piece(range, head, piece, options);
    if (range.offset > 0) return {};
    range.length = reader->size();
  }
  // As text, a SequenceFile is not read as far as its first row, which may be long, before its
  // turn.
  const bool is_sequence = is_sequence_file(head);
  OpenedFile opened{.name = range.name};
  if (!is_sequence) opened.records = open_records(range, head, options);
  if (opened.records) return opened;
  opened.text = open_file_text(stream_from(range, 0), range.name, options);
  if (is_sequence ? range.length <= small_file
                  : codec_of(range.name, head, options.codec.get()) != nullptr) {
    opened.text = read_early(std::move(opened.text), allowance.decompressed);
  }
  return opened;
}

}  // namespace

Prefetcher::Prefetcher(Store& store, const std::vector<StoredFile>& files,
                       const std::vector<Piece>& pieces, const ReadOptions& options)
    : store_(store),
      files_(files),
      pieces_(pieces),
      options_(options),
      pool_(
          std::clamp(store.capabilities().transfer_concurrency, std::size_t{1}, max_files_ahead)) {}

OpenedFile Prefetcher::next() {
  start_opening();
  Opening opening = std::move(ahead_.front());
  ahead_.pop_front();
  memory_ -= opening.memory;
  start_opening();
  return opening.file.get();
}

void Prefetcher::start_opening() {
  for (; started_ < pieces_.size() && ahead_.size() < max_files_ahead; ++started_) {
    const Piece& piece = pieces_[started_];
    const StoredFile& file = files_[piece.file];
    const std::uint64_t memory = Allowance(file.listed_size()).memory;
    if (memory_ + memory > max_memory) return;
    memory_ += memory;
    ahead_.push_back(
        {.file = pool_.submit([&] { return open_file(store_, file, piece, options_); }),
         .memory = memory});
  }
}

}  // namespace howdah::rows
