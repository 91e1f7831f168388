#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "base/worker_pool.h"
#include "ops/table/staged_load.h"
#include "rows/convert.h"

namespace howdah {

struct PartPlan {
  const rows::Codec* codec = nullptr;
  /// The text that starts each file.
  std::string_view header;
  /// Exactly this many files, which share `input_size` evenly; 0 starts one whenever the last would
  /// pass `part_size`.
  std::size_t parts = 0;
  std::uint64_t input_size = 0;
  /// The usual HDFS block, so that a gzip file, which cannot be split, has one.
  std::uint64_t part_size = std::uint64_t{128} << 20;
};

/// Deals pieces into a load's files, in order. A full file is closed while the next is written.
class PartWriter {
 public:
  PartWriter(table::StagedLoad& load, const PartPlan& plan);

  void write(const rows::Piece& piece);
  /// Adds empty files until there are `at_least`, closes all, and returns their size together.
  std::uint64_t finish(std::size_t at_least);

 private:
  [[nodiscard]] bool starts_part(const rows::Piece& piece) const;
  void open_part();
  void close_part();
  void put(std::string_view bytes);

  static constexpr std::size_t max_closing = 4;

  table::StagedLoad& load_;
  PartPlan plan_;
  rows::Buffer header_;
  std::unique_ptr<Writer> part_;
  std::uint64_t part_bytes_ = 0;
  std::uint64_t total_bytes_ = 0;
  std::deque<Future<void>> closing_;
  WorkerPool pool_{max_closing};
};

}  // namespace howdah
