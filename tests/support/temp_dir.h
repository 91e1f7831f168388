#pragma once

#include <string>
#include <string_view>

namespace howdah {

/// A fresh local directory, removed with all that it holds. Its helpers do not use a Store.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  /// The absolute path of the directory, or of `relative` in it.
  [[nodiscard]] std::string path(std::string_view relative = {}) const;
  /// The same as a "file://" URL.
  [[nodiscard]] std::string url(std::string_view relative = {}) const;

  // NOLINTBEGIN(modernize-use-nodiscard): the path is only a convenience.
  /// Makes or replaces a file, with its parents, and returns its path.
  std::string write(std::string_view relative, std::string_view content) const;
  /// Makes a directory, with its parents, and returns its path.
  std::string make_directory(std::string_view relative) const;
  // NOLINTEND(modernize-use-nodiscard)

  [[nodiscard]] std::string read(std::string_view relative) const;
  /// A link is not followed.
  [[nodiscard]] bool exists(std::string_view relative) const;

 private:
  std::string path_;
};

}  // namespace howdah
