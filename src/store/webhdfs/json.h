#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "howdah/entry.h"

namespace howdah::webhdfs {

/// A value in a reply. A member that is missing is null, and so are its members. Asking for a value
/// as what it is not gives a `protocol` error.
class Json {
 public:
  Json() = default;
  /// Null if `text` is not JSON.
  static Json parse(const std::string& text);

  explicit operator bool() const { return node_ != nullptr; }
  Json operator[](std::string_view key) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string text_or_empty() const { return *this ? text() : ""; }
  /// Also from a string of digits.
  [[nodiscard]] std::int64_t number() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::vector<Json> items() const;

  /// A FileStatus, and an array of them.
  [[nodiscard]] Entry entry() const;
  [[nodiscard]] std::vector<Entry> entries() const;

 private:
  struct Node;
  explicit Json(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  [[nodiscard]] const Node& node() const;

  std::shared_ptr<const Node> node_;
};

}  // namespace howdah::webhdfs
