#include "ops/load/group_writer.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "base/path.h"
#include "ops/table/staged_load.h"
#include "store/local/local_store.h"
#include "support/temp_dir.h"
#include "unit/rows/tables.h"

namespace howdah {
namespace {

struct Written {
  std::map<std::string, std::string> rows;
  std::map<std::string, int> files;
};

/// Loads "key,value" lines by key, with room for only a few dozen rows in memory.
Written load_by_key(const std::string& text, std::size_t parts) {
  const TempDir dir;
  const auto store = make_local_store();
  table::StagedLoad staged({store, dir.path("t")}, table::LoadMode::create);
  rows::TableReader reader = rows::reader_of(text, {.columns = {"k", "v"}, .chunk_size = 100});
  const Partitioning partitioning(reader.columns(), {"k"});
  const auto format = rows::make_text_format({}, partitioning.stored_columns());
  GroupWriter groups(*store, staged, *format, partitioning.stored_columns(), parts, 2000);
  rows::convert(reader, GroupPacker(partitioning, *format), {},
                [&](rows::Pack& pack, auto) { groups.write(dynamic_cast<GroupPack&>(pack)); });
  const std::uint64_t bytes = groups.finish();
  staged.commit(true);
  Written written;
  std::uint64_t total = 0;
  for (const std::string& part : staged.parts()) {
    const std::string content = dir.read("t/" + part);
    written.rows[std::string(parent_path(part))] += content;
    ++written.files[std::string(parent_path(part))];
    total += content.size();
  }
  EXPECT_EQ(bytes, total);
  return written;
}

TEST(GroupWriter, KeepsEachPartitionsRowsInOrderHoweverTheyArrive) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::string text;
    std::map<std::string, std::string> expected;
    for (unsigned row = 0; row < 1500; ++row) {
      const std::array<unsigned, 3> keys{
          row / 300, static_cast<unsigned>(random() % 20),
          static_cast<unsigned>(random() % 2 == 0 ? row / 500 : random() % 20)};
      const std::string value =
          std::to_string(row) + std::string(random() % 99 == 0 ? 300 : 0, 'x');
      text += fmt::format("{},{}\n", keys[seed % 3], value);
      expected[fmt::format("k={}", keys[seed % 3])] += value + '\n';
    }
    const std::size_t parts = seed < 9 ? 0 : 2;
    const Written written = load_by_key(text, parts);
    EXPECT_EQ(written.rows, expected);
    for (const auto& [directory, files] : written.files)
      EXPECT_LE(files, parts == 0 ? 4 : 2) << directory;
  }
}

}  // namespace
}  // namespace howdah
