#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "base/worker_pool.h"
#include "ops/table/part_space.h"
#include "rows/row_target.h"

namespace howdah {

struct PartPlan {
  /// The subdirectory for the files, if any.
  std::string below;
  /// Exactly this many files, which share `input_size` evenly; 0 starts one whenever the last would
  /// pass `part_size`.
  std::size_t parts = 0;
  std::uint64_t input_size = 0;
  /// The usual HDFS block, so that a gzip file, which cannot be split, has one.
  std::uint64_t part_size = std::uint64_t{128} << 20;

  /// Parts begin between lots, so lots must be well below the size of a part.
  [[nodiscard]] std::size_t lot_size() const;
};

/// Deals packs into a load's files, in order. A full file is closed while the next is written.
class PartWriter {
 public:
  PartWriter(table::PartSpace& load, const rows::FileFormat& format, PartPlan plan)
      : load_(load), format_(format), plan_(std::move(plan)) {}

  void write(rows::Pack& pack, std::uint64_t position);
  /// Adds empty files until there are `at_least`, closes all, and returns their size together.
  std::uint64_t finish(std::size_t at_least);
  [[nodiscard]] std::size_t pending_bytes() const {
    return content_ ? content_->pending_bytes() : 0;
  }

 private:
  [[nodiscard]] bool starts_part(const rows::Pack& pack, std::uint64_t position) const;
  void open_part();
  void close_part();

  static constexpr std::size_t max_closing = 4;

  table::PartSpace& load_;
  const rows::FileFormat& format_;
  PartPlan plan_;
  std::unique_ptr<Writer> part_;
  std::unique_ptr<rows::PackWriter> content_;
  std::size_t started_ = 0;
  std::uint64_t part_bytes_ = 0;
  std::uint64_t total_bytes_ = 0;
  std::deque<Future<void>> closing_;
  WorkerPool pool_{max_closing};
};

}  // namespace howdah
