#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/glob/matcher.h"

namespace howdah {

/// A pattern that matches `text` and nothing else, also inside a group.
std::string quote_glob(std::string_view text);

/// The two names of an entry that patterns are matched against.
struct GlobSubject {
  /// Below the path that was asked for.
  std::string_view relative;
  /// Inside its store, for patterns that begin with '/'.
  std::string_view path;
  bool is_directory = false;
};

/// The patterns of one command, as docs/globs.md describes them. Thread-safe.
class GlobSet {
 public:
  /// With no patterns, everything is selected. Throws `usage` for a malformed one, and for
  /// exclusions with nothing to exclude from.
  explicit GlobSet(const std::vector<std::string>& patterns = {});

  [[nodiscard]] bool empty() const { return includes_.empty(); }
  [[nodiscard]] bool has_exclusions() const { return !exclusions_.empty(); }

  /// Whether a pattern matches the entry, and no exclusion protects it.
  [[nodiscard]] bool selects(const GlobSubject& entry) const;

  /// Whether an exclusion matches the entry or a directory above it.
  [[nodiscard]] bool excludes(const GlobSubject& entry) const;

  /// Whether anything below the directory could be selected, so that it is worth listing.
  [[nodiscard]] bool may_select_below(const GlobSubject& directory) const;

  /// Whether an exclusion could protect anything below the directory.
  [[nodiscard]] bool may_exclude_below(const GlobSubject& directory) const;

 private:
  struct Rule {
    GlobMatcher matcher;
    bool absolute = false;
    bool only_directories = false;
    /// If set, the rule holds only where this matches too.
    std::optional<GlobMatcher> scope;

    [[nodiscard]] std::string_view text(const GlobSubject& entry) const {
      return absolute ? entry.path : entry.relative;
    }
  };

  void add(std::string_view pattern);

  std::vector<Rule> includes_;
  std::vector<Rule> exclusions_;
};

}  // namespace howdah
