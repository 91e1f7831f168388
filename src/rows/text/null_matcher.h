#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace howdah::rows {

/// Compares fields with the null text. Nulls come at random, so it avoids branching on them.
class NullMatcher {
 public:
  /// `null_text` must outlive this.
  explicit NullMatcher(std::string_view null_text) : text_(null_text) {
    std::memset(&mask_, 0xff, text_.copy(reinterpret_cast<char*>(&start_), sizeof start_));
  }

  /// `field` must be followed by padding.
  [[nodiscard]] bool matches(std::string_view field) const {
    if (text_.size() > sizeof start_) return field == text_;
    std::uint64_t start = 0;
    std::memcpy(&start, field.data(), sizeof start);
    return (((start & mask_) ^ start_) | (field.size() ^ text_.size())) == 0;
  }

 private:
  std::string_view text_;
  std::uint64_t start_ = 0;
  std::uint64_t mask_ = 0;
};

}  // namespace howdah::rows
