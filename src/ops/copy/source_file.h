#pragma once

#include <cstdint>
#include <memory>

#include "store/store.h"

namespace howdah {

/// A file that is open for copying, and what it was like when it was opened.
class SourceFile {
 public:
  /// Follows a link.
  explicit SourceFile(Location location);
  /// For a file, and no link, that has just been listed.
  SourceFile(Location location, Entry entry);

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
