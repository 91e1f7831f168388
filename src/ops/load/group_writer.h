#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "ops/load/grouping.h"
#include "ops/load/part_writer.h"
#include "rows/bytes/source.h"
#include "store/store.h"

namespace howdah {

/// Writes rows that come in any order into few files for each directory, in bounded memory.
///
/// Rows gather in memory. When that is full, a directory with a large share has its rows written to
/// a file that stays open, and the others' go to a scratch file until the end. With a number of
/// parts, all rows wait, since only then is their size known.
class GroupWriter {
 public:
  static constexpr std::size_t max_groups = 20'000;
  static constexpr std::size_t default_memory = std::size_t{48} << 20;

  /// `parts` is the most files for each directory; 0 follows the size.
  GroupWriter(Store& store, table::PartSpace& load, const rows::FileFormat& format,
              const rows::Columns& columns, std::size_t parts, std::size_t memory = default_memory)
      : store_(store),
        load_(load),
        format_(format),
        columns_(columns),
        parts_(parts),
        memory_(memory) {}

  void write(const GroupPack& pack);
  /// Writes all that waits, and returns the size of all files. The top directory, if it has rows,
  /// gets exactly `parts` files.
  std::uint64_t finish();

 private:
  struct Group {
    std::string directory;
    rows::Buffer held;
    /// How much is in the scratch file.
    std::uint64_t spilled = 0;
    std::unique_ptr<PartWriter> files;
  };
  /// What one round wrote to the scratch file: each group's rows in turn.
  struct Run {
    std::uint64_t start = 0;
    std::vector<std::uint32_t> ends;
  };

  void make_room();
  void close_heaviest();
  /// Moves all of the group's waiting rows into its files.
  void pour(std::size_t index, std::size_t threads);
  std::unique_ptr<rows::Source> waiting_rows(std::size_t index);
  static std::uint64_t close(Group& group, std::size_t at_least = 0);

  Store& store_;
  table::PartSpace& load_;
  const rows::FileFormat& format_;
  const rows::Columns& columns_;
  std::size_t parts_;
  std::size_t memory_;
  std::unordered_map<std::string, std::size_t> index_of_;
  std::deque<Group> groups_;
  std::size_t held_bytes_ = 0;
  std::uint64_t written_bytes_ = 0;
  std::unique_ptr<Writer> scratch_;
  std::uint64_t scratch_size_ = 0;
  std::vector<Run> runs_;
  std::unique_ptr<Reader> scratch_reader_;
};

}  // namespace howdah
