#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace howdah {

/// A moment, to the millisecond that HDFS keeps.
using Timestamp = std::chrono::sys_time<std::chrono::milliseconds>;

enum class EntryType : std::uint8_t { file, directory, link };

/// A file, directory or link. What its store does not know is empty.
struct Entry {
  /// The full name with scheme and authority; given to any operation, it leads back here.
  std::string path;
  /// The last part of the path; empty for a store's root.
  std::string name;
  /// The path below the one that was asked for.
  std::string relative;
  EntryType type = EntryType::file;
  /// In bytes, without replication; 0 for a directory.
  std::uint64_t size = 0;
  std::string owner;
  std::string group;
  /// Mode bits, such as 0644.
  std::optional<std::uint16_t> permissions;
  std::optional<std::uint16_t> replication;
  std::optional<Timestamp> modified;
  /// Stays the same across renames, and differs once the file is replaced; 0 if unknown.
  std::uint64_t id = 0;
  /// An object store's ETag or generation, which differs once the content does.
  std::string version;
  std::optional<Timestamp> accessed;
  /// 0 if unknown.
  std::uint64_t block_size = 0;
  bool has_acl = false;
};

}  // namespace howdah
