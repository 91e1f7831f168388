#include "rows/parquet/read/leaf_reader.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/cancel.h"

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
    const bool uses_dictionary = run->kind == Run::Kind::indexed;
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
  return slice;
}

std::optional<Run> LeafReader::next_run(std::size_t weight) {
  while (group_ < file_.groups().size()) {
    if (!decoder_) {
      bytes_ = file_.bytes_of(group_, place_.column);
      decoder_ = unwrap(file_.parsed().decode(file_.groups()[group_], place_.column, *bytes_));
      // A chunk of nulls may be indexed without having a dictionary.
      dictionary_ = std::make_shared<Buffer>("");
    }
    const std::size_t entries = (weight / (longest_entry_ + (2 * sizeof(Cell)))) + 1;
    const Run run = unwrap(decoder_->next(std::min(entries, max_run), weight));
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

void LeafReader::take_dictionary(const Run& run) {
  dictionary_ = std::make_shared<Buffer>();
  entries_.clear();
  text_.append(run.values, *dictionary_, entries_);
  for (const Cell entry : entries_)
    longest_entry_ = std::max<std::size_t>(longest_entry_, entry.size);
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
  entries_.clear();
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
  spread(added, count, run.definitions, place_.defined);
  if (!place_.is_nested) return;
  slice.definitions.insert(slice.definitions.end(), run.definitions.begin(), run.definitions.end());
  slice.definitions.resize(cells.size());
  slice.repetitions.insert(slice.repetitions.end(), run.repetitions.begin(), run.repetitions.end());
}

}  // namespace howdah::rows::parquet
