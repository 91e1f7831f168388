#pragma once

#include <string_view>

#include "rows/row_source.h"
#include "rows/text/chunker.h"

namespace howdah::rows {

/// A chunk of text as a lot. What it is given must outlive it.
class TextLot final : public Lot {
 public:
  /// If `utf8_advice` is not empty, text that is not UTF-8 is an error, with that as its mend.
  TextLot(const Layout& layout, const Columns& columns, std::string_view utf8_advice)
      : layout_(layout), columns_(columns), utf8_advice_(utf8_advice) {}

  Chunk& chunk() { return chunk_; }

  std::uint64_t decode(std::uint64_t limit, const BatchSink& sink) override;
  [[nodiscard]] Error locate(const BadRow& bad) const override { return chunk_.locate(bad); }
  void sift(const BatchSink& sink, const BadRowSink& reject) override;
  [[nodiscard]] std::optional<RowPlace> place_of(std::size_t offset) override;
  [[nodiscard]] Extent extent() const override {
    return {.position = chunk_.position, .bytes = chunk_.bytes.size(), .rows = chunk_.lines};
  }

 private:
  [[nodiscard]] std::size_t row_end(std::size_t start) const;
  [[nodiscard]] std::optional<BadRow> fault_of(std::string_view row) const;
  [[nodiscard]] bool has_swallowed_rows(std::size_t start) const;
  void sift_row(std::size_t start, const BatchSink& sink, const BadRowSink& reject) const;

  const Layout& layout_;
  const Columns& columns_;
  std::string_view utf8_advice_;
  Chunk chunk_;
  /// The row that `sift` is at, with its line end, and its first line.
  std::string_view row_;
  std::uint64_t line_ = 0;
};

}  // namespace howdah::rows
