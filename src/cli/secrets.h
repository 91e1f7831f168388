#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "howdah/error.h"

namespace howdah::cli {

/// The secrets among a run's arguments: passwords in URLs, and values whose key sounds secret, as
/// in a URL's query or a `-D` setting.
class Secrets {
 public:
  explicit Secrets(std::span<const std::string> arguments);

  /// `text` with "***" in place of each.
  [[nodiscard]] std::string hide(std::string_view text) const;
  [[nodiscard]] Error hide(const Error& error) const;

 private:
  void add(std::string_view before, std::string_view secret, std::string_view after);
  void find_password(std::string_view argument);
  void find_setting(std::string_view setting);

  /// Each secret with the text around it, and the same with the secret hidden.
  std::vector<std::pair<std::string, std::string>> replacements_;
};

}  // namespace howdah::cli
