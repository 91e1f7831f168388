#include "rows/stored/stored.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>

#include "rows/stored/prefetcher.h"
#include "rows/types/schema.h"

namespace howdah::rows {
namespace {

/// A lot that keeps its source alive, since the table moves on while lots are still in work.
class KeptLot final : public Lot {
 public:
  std::uint64_t decode(std::uint64_t limit, const BatchSink& sink) override {
    return lot->decode(limit, sink);
  }
  [[nodiscard]] Error locate(const BadRow& bad) const override { return lot->locate(bad); }
  void sift(const BatchSink& sink, const BadRowSink& reject) override { lot->sift(sink, reject); }
  [[nodiscard]] std::optional<RowPlace> place_of(std::size_t offset) override {
    return lot->place_of(offset);
  }
  [[nodiscard]] Extent extent() const override { return lot->extent(); }

  std::shared_ptr<RowSource> source;
  std::unique_ptr<Lot> lot;
};

bool tells_columns(const RowSource& source) {
  return !source.is_blank() && source.columns().count > 0;
}

/// Neighbours become one piece, which needs no guess between them. `firsts` gets the index of the
/// first in each, and then the number of all.
std::vector<Piece> join(const std::vector<Piece>& pieces, std::vector<std::size_t>& firsts) {
  std::vector<Piece> joined;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0 && pieces[i - 1].touches(pieces[i])) {
      std::uint64_t& length = joined.back().length;
      length += std::min(pieces[i].length, Piece::to_the_end - length);
      continue;
    }
    joined.push_back(pieces[i]);
    firsts.push_back(i);
  }
  firsts.push_back(pieces.size());
  return joined;
}

class StoredFiles final : public StoredSource {
 public:
  StoredFiles(Store& store, std::vector<StoredFile> files, const std::vector<Piece>& pieces,
              ReadOptions options)
      : files_(std::move(files)),
        pieces_(join(pieces, firsts_)),
        options_(std::move(options)),
        prefetcher_(store, files_, pieces_, options_),
        columns_{.count = options_.columns.size(), .names = options_.columns} {
    while (is_blank() && open_next_file()) {
    }
    if (columns_.count == 0 && !open_.empty()) columns_.count = 1;
  }

  [[nodiscard]] const Columns& columns() const override { return columns_; }
  [[nodiscard]] bool is_blank() const override { return first_file_.empty(); }
  [[nodiscard]] std::size_t file() const override { return open_.front().file; }

  [[nodiscard]] std::vector<Edges> edges() const override {
    std::vector<Edges> all(firsts_.back());
    for (const auto& [piece, edges] : edges_) {
      all[firsts_[piece]].began = edges->began;
      all[firsts_[piece + 1] - 1].ended = edges->ended;
    }
    return all;
  }

  void read_as(const std::vector<ColumnType>& types) override {
    wanted_types_ = types;
    for (const Open& open : open_) ask_for_types(*open.source);
  }

  std::unique_ptr<Lot> next(std::unique_ptr<Lot> used) override {
    if (!used) used = std::make_unique<KeptLot>();
    auto& kept = dynamic_cast<KeptLot&>(*used);
    while (!open_.empty() || open_next_file()) {
      if (open_.empty()) continue;
      const std::shared_ptr<RowSource>& source = open_.front().source;
      // Blank lines are rows only in one column.
      if (source->columns().count == columns_.count) {
        if (kept.source != source) kept.lot.reset();
        kept.source = source;
        kept.lot = source->next(std::move(kept.lot));
        if (kept.lot) return used;
      }
      open_.pop_front();
    }
    return nullptr;
  }

 private:
  struct Open {
    std::size_t file;
    std::shared_ptr<RowSource> source;
  };

  bool open_next_file() {
    if (opened_ == pieces_.size()) return false;
    OpenedFile file = prefetcher_.next();
    const std::size_t piece = opened_++;
    if (file.edges) edges_.emplace(piece, std::move(file.edges));
    if (!file.records && !file.text) return true;
    const bool is_new = file.records || !text_;
    const std::shared_ptr<RowSource> source =
        file.records ? std::move(file.records) : read_text(file);
    if (tells_columns(*source)) take_columns(source->columns(), file.name);
    if (is_new) ask_for_types(*source);
    if (source->columns().count > 0)
      open_.push_back({.file = pieces_[piece].file, .source = source});
    return true;
  }

  /// One reader takes all text from the first row on, and holds it to that row's width and header.
  std::shared_ptr<RowSource> read_text(OpenedFile& file) {
    next_text_ = InputFile{.name = file.name, .text = std::move(file.text)};
    if (text_) return text_;
    auto reader = std::make_shared<TableReader>(
        [this] { return std::exchange(next_text_, std::nullopt); }, options_);
    if (tells_columns(*reader)) text_ = reader;
    return reader;
  }

  void ask_for_types(RowSource& source) const {
    if (!wanted_types_.empty() && wanted_types_.size() == source.columns().count) {
      source.read_as(wanted_types_);
    }
  }

  void take_columns(const Columns& its, const std::string& name) {
    if (!is_blank()) {
      check_agreement(its, name);
      return check_same_types(its, columns_, name, first_file_);
    }
    if (!options_.columns.empty() && its.count != columns_.count) {
      fail(ErrorCode::bad_input, "{}: it has {} columns, but --columns names {}", name, its.count,
           columns_.count);
    }
    first_file_ = name;
    named_file_ = name;
    names_ = its.names;
    columns_ = its;
    if (!options_.columns.empty()) columns_.names = options_.columns;
  }

  void check_agreement(const Columns& its, const std::string& name) {
    if (its.count != columns_.count) {
      fail(ErrorCode::bad_input, "{}: it has {} columns, but {} has {}", name, its.count,
           first_file_, columns_.count);
    }
    if (its.names.empty() || its.names == options_.columns) return;
    if (names_.empty() || names_ == options_.columns) {
      names_ = its.names;
      named_file_ = name;
    }
    if (its.names != names_) {
      fail(ErrorCode::bad_input, "{}: its columns are '{}', but in {} they are '{}'", name,
           fmt::join(its.names, ","), named_file_, fmt::join(names_, ","));
    }
  }

  const std::vector<StoredFile> files_;
  std::vector<std::size_t> firsts_;
  const std::vector<Piece> pieces_;
  std::map<std::size_t, std::unique_ptr<Edges>> edges_;
  const ReadOptions options_;
  Prefetcher prefetcher_;
  std::size_t opened_ = 0;
  Columns columns_;
  std::vector<ColumnType> wanted_types_;
  /// The file that told the columns.
  std::string first_file_;
  /// The first names that a file had, and that file.
  std::vector<std::string> names_;
  std::string named_file_;
  std::optional<InputFile> next_text_;
  std::shared_ptr<RowSource> text_;
  /// The file being read. Only blank files, which wait until the columns are known, make it more.
  std::deque<Open> open_;
};

}  // namespace

std::unique_ptr<StoredSource> open_stored(Store& store, std::vector<StoredFile> files,
                                          ReadOptions options) {
  std::vector<Piece> whole(files.size());
  for (std::size_t i = 0; i < whole.size(); ++i) whole[i].file = i;
  return open_stored(store, std::move(files), whole, std::move(options));
}

std::unique_ptr<StoredSource> open_stored(Store& store, std::vector<StoredFile> files,
                                          const std::vector<Piece>& pieces, ReadOptions options) {
  return std::make_unique<StoredFiles>(store, std::move(files), pieces, std::move(options));
}

}  // namespace howdah::rows
