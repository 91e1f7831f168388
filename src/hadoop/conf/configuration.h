#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::hadoop {

/// Hadoop's settings, read as its Java client reads them. Getters expand variables and follow
/// deprecated keys; a malformed value is a `configuration` error that names the key and its file.
/// Callers bring the defaults. Once filled, it is safe to read from many threads.
class Configuration {
 public:
  /// Adds an XML file. Its values win over earlier ones that are not final.
  void add_file(const std::string& path);
  /// Sets a value, over files and final ones too. `source` says where it came from, such as "-D".
  void set(std::string_view key, std::string_view value, std::string_view source);

  /// The value, trimmed.
  [[nodiscard]] std::optional<std::string> get(std::string_view key) const;
  /// The keys that start with `prefix` and have a value, in order.
  [[nodiscard]] std::vector<std::string> keys_under(std::string_view prefix) const;
  /// The trimmed, non-empty items of a list separated by commas or line ends.
  [[nodiscard]] std::vector<std::string> get_list(std::string_view key) const;
  /// As in Java, anything but "true" or "false", in any letter case, gives `fallback`.
  [[nodiscard]] bool get_bool(std::string_view key, bool fallback) const;
  [[nodiscard]] std::optional<std::int64_t> get_integer(std::string_view key) const;
  [[nodiscard]] std::optional<double> get_real(std::string_view key) const;
  /// Bytes, with a binary suffix such as "128m".
  [[nodiscard]] std::optional<std::int64_t> get_size(std::string_view key) const;
  /// With a suffix such as "30s"; a bare number counts in `unit`.
  [[nodiscard]] std::optional<std::chrono::milliseconds> get_duration(
      std::string_view key, std::chrono::milliseconds unit) const;
  /// fs.permissions.umask-mode, octal or symbolic; 022 if unset.
  [[nodiscard]] std::uint16_t umask() const;

  struct Origin {
    std::string key;
    /// As written: its variables are not expanded.
    std::string value;
    std::string source;
  };
  /// Every setting, in the order of the keys.
  [[nodiscard]] std::vector<Origin> origins() const;
  /// Those that were added, without the ones that they include.
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }

 private:
  struct Setting {
    /// None for a key that is final without a value.
    std::optional<std::string> value;
    std::string source;
    bool is_final = false;
  };

  [[nodiscard]] const Setting* find(std::string_view key) const;
  /// The value as `parse` reads it; `expected` says what that takes, for the error.
  template <class Parse>
  auto get_parsed(std::string_view key, std::string_view expected, Parse parse) const;

  std::map<std::string, Setting, std::less<>> settings_;
  std::vector<std::string> files_;
};

}  // namespace howdah::hadoop
