#include "rows/parquet/read/leaf_reader.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "base/cancel.h"
#include "rows/bytes/let_go.h"

namespace howdah::rows::parquet {
namespace {

constexpr std::size_t max_run = 2048;

/// Moves the first `count` cells to the entries that are not null.
void spread(std::span<Cell> cells, std::size_t count, std::span<const std::int16_t> definitions,
            std::int16_t defined) {
  for (std::size_t entry = cells.size(); entry > count; --entry) {
    cells[entry - 1] = definitions[entry - 1] == defined ? cells[--count] : Cell{};
  }
}

}  // namespace

Slice LeafReader::read(std::size_t weight) {
  throw_if_cancelled();
  Slice slice;
  slice.cells.reserve(last_size_);
  bool is_indexed = false;
  while (slice.cells.empty() || slice.weight() < weight) {
    const std::optional<Run> run = held_ ? std::exchange(held_, {}) : next_run(weight);
    if (!run) break;
    const bool uses_dictionary = run->kind == Run::Kind::indexed && dictionary_;
    if (slice.cells.empty()) {
      is_indexed = uses_dictionary;
      slice.text = is_indexed ? dictionary_ : std::make_shared<Buffer>();
      if (!is_indexed) slice.text->room(weight);
    } else if (uses_dictionary ? slice.text != dictionary_ : is_indexed) {
      held_ = run;
      break;
    }
    append(*run, slice);
  }
  last_size_ = slice.cells.size();
  page_place_.rest();
  dictionary_place_.rest();
  return slice;
}

std::optional<Run> LeafReader::next_run(std::size_t weight) {
  while (group_ < file_.groups().size()) {
    if (!decoder_) {
      bytes_ = file_.bytes_of(group_, place_.column, page_place_);
      decoder_ = unwrap(file_.parsed().decode(file_.groups()[group_], place_.column, *bytes_));
      // A chunk of nulls may be indexed without having a dictionary.
      dictionary_ = std::make_shared<Buffer>("");
    }
    std::optional<Shelf::Turn> turn;
    if (decoder_->needs_page()) turn.emplace(file_.shelf(), likely_page_size());
    // Runs end at round numbers of rows, so that the slices of different columns end together.
    const std::size_t entries = (weight / (longest_entry_ + (2 * sizeof(Cell)))) + 1;
    const std::size_t step = std::bit_floor(std::min(entries, max_run));
    const Run run = unwrap(decoder_->next(step - (rows_ % step), weight));
    if (run.kind == Run::Kind::end) {
      end_chunk();
    } else if (run.kind == Run::Kind::dictionary) {
      take_dictionary(run);
    } else {
      rows_ += run.repetitions.empty() ? run.count : std::ranges::count(run.repetitions, 0);
      return run;
    }
  }
  return std::nullopt;
}

/// Until a page has been seen, it may be the whole chunk.
std::size_t LeafReader::likely_page_size() const {
  if (page_place_.largest() > 0)
    return std::max(page_place_.largest(), dictionary_place_.largest());
  return file_.footer().groups[file_.groups()[group_]].chunks[place_.column].uncompressed_length;
}

void LeafReader::take_dictionary(const Run& run) {
  dictionary_ = std::make_shared<Buffer>();
  std::vector<Cell> cells;
  text_.append(run.values, *dictionary_, cells);
  for (const Cell cell : cells) longest_entry_ = std::max<std::size_t>(longest_entry_, cell.size);
  dictionary_->grow(-dictionary_->size() % alignof(Cell));
  const std::size_t text_size = dictionary_->size();
  dictionary_->append({reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof(Cell)});
  entry_text_ = dictionary_place_.keep(dictionary_->view()).data();
  entries_ = {reinterpret_cast<const Cell*>(entry_text_ + text_size), cells.size()};
  if (!dictionary_place_.has_copy()) return;
  let_go(dictionary_->view());
  dictionary_.reset();
}

void LeafReader::end_chunk() {
  const std::size_t group = file_.groups()[group_];
  if (const std::uint64_t due = file_.footer().groups[group].rows; rows_ != due) {
    fail(ErrorCode::corrupt, "it is damaged: row group {} has {} rows instead of {}", group + 1,
         rows_, due);
  }
  ++group_;
  rows_ = 0;
  decoder_.reset();
  bytes_.reset();
  entries_ = {};
  page_place_.keep({});
  dictionary_place_.keep({});
  longest_entry_ = 0;
}

void LeafReader::append(const Run& run, Slice& slice) {
  std::vector<Cell>& cells = slice.cells;
  const std::size_t first = cells.size();
  if (run.kind == Run::Kind::plain) text_.append(run.values, *slice.text, cells);
  const std::size_t count = cells.size() - first + run.indices.size();
  cells.resize(first + run.count);
  const std::span added = std::span(cells).subspan(first);
  const std::span<const Cell> entries = entries_;
  std::ranges::transform(run.indices, added.begin(), [entries](std::uint32_t index) {
    if (index >= entries.size()) {
      fail(ErrorCode::corrupt, "it is damaged: a value is not in its dictionary");
    }
    return entries[index];
  });
  std::size_t bytes = 0;
  for (const Cell cell : added.first(count)) bytes += cell.size;
  slice.bytes += bytes;
  if (!dictionary_ && !run.indices.empty()) copy_entries(added.first(count), bytes, *slice.text);
  spread(added, count, run.definitions, place_.defined);
  if (!place_.is_nested) return;
  slice.definitions.insert(slice.definitions.end(), run.definitions.begin(), run.definitions.end());
  slice.definitions.resize(cells.size());
  slice.repetitions.insert(slice.repetitions.end(), run.repetitions.begin(), run.repetitions.end());
}

/// A slice must not point into the shelf, which its readers would bring back into memory.
void LeafReader::copy_entries(std::span<Cell> cells, std::size_t bytes, Buffer& text) const {
  char* const start = text.room(bytes) - text.size();
  for (Cell& cell : cells) {
    std::memcpy(start + text.size(), entry_text_ + cell.start, cell.size);
    cell.start = static_cast<std::uint32_t>(text.size());
    text.grow(cell.size);
  }
}

}  // namespace howdah::rows::parquet
