#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "store/store.h"

namespace howdah {

/// A file that is open for copying, and what it was like when it was opened.
class SourceFile {
 public:
  /// A file up to this size comes in one read, on any store.
  static constexpr std::uint64_t one_piece = std::uint64_t{64} << 10U;

  /// Follows a link.
  explicit SourceFile(Location location);
  /// For a file, and no link, that has just been listed.
  SourceFile(Location location, Entry entry);
  /// The same, where it has been opened since.
  SourceFile(Location location, Entry entry, std::unique_ptr<Reader> reader)
      : location_(std::move(location)), entry_(std::move(entry)), reader_(std::move(reader)) {}

  [[nodiscard]] Reader& reader() const { return *reader_; }
  [[nodiscard]] std::uint64_t size() const { return reader_->size(); }
  [[nodiscard]] const Entry& entry() const { return entry_; }
  /// The most that a copy may allow.
  [[nodiscard]] std::uint16_t permissions() const;
  /// Whether `other` is this file, under any name.
  [[nodiscard]] bool is_at(const Location& other) const;

  /// Call once everything is read. Throws `changed` if that may not be the file as it is now.
  void check_unchanged() const;

 private:
  Location location_;
  Entry entry_;
  std::unique_ptr<Reader> reader_;
};

}  // namespace howdah
