// Sorting rows into Hive's partition directories, in parallel.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "rows/bytes/buffer.h"
#include "rows/row_target.h"

namespace howdah {

/// Which columns name a row's directory, and which are left for its file.
class Partitioning {
 public:
  /// With no `keys`, all rows belong to the top directory. Throws `usage`.
  Partitioning(const rows::Columns& columns, const std::vector<std::string>& keys);

  [[nodiscard]] const rows::Columns& stored_columns() const { return stored_; }

 private:
  friend class GroupPack;
  struct Key {
    std::size_t column;
    std::string name;
    std::string directory_start;
  };

  std::size_t width_;
  std::vector<Key> keys_;
  std::vector<std::size_t> kept_;
  rows::Columns stored_;
};

/// A lot's rows by directory, without the partition columns, as rows/held_rows.h has them.
class GroupPack final : public rows::Pack {
 public:
  struct Group {
    std::string directory;
    rows::Buffer rows;
  };

  /// Each row is tried on `trial`, a pack of the real format, so that one which that cannot hold is
  /// refused while its file and line are still known.
  GroupPack(const Partitioning& partitioning, std::unique_ptr<rows::Pack> trial)
      : partitioning_(partitioning), trial_(std::move(trial)) {}

  void add(const rows::Batch& batch) override;
  [[nodiscard]] std::size_t size() const override;
  void clear() override;

  /// By the raw values of the partition columns.
  [[nodiscard]] const std::unordered_map<std::string, Group>& groups() const { return groups_; }

 private:
  Group& group_of(const rows::Value* row, std::size_t offset);

  const Partitioning& partitioning_;
  std::unique_ptr<rows::Pack> trial_;
  std::unordered_map<std::string, Group> groups_;
  rows::Buffer key_;
  std::string last_key_;
  Group* last_group_ = nullptr;
  std::vector<rows::Value> keys_;
  std::vector<rows::Value> kept_;
};

class GroupPacker final : public rows::Packer {
 public:
  GroupPacker(const Partitioning& partitioning, const rows::Packer& format)
      : partitioning_(partitioning), format_(format) {}

  [[nodiscard]] std::unique_ptr<rows::Pack> make_pack() const override {
    return std::make_unique<GroupPack>(partitioning_, format_.make_pack());
  }
  [[nodiscard]] std::size_t row_overhead() const override {
    return partitioning_.stored_columns().count + 4;
  }

 private:
  const Partitioning& partitioning_;
  const rows::Packer& format_;
};

}  // namespace howdah
