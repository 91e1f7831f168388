#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "ops/delete/deleter.h"

namespace howdah {

/// Judges the very path that was typed or piped in, as `Selection` judges what lies below one. It
/// holds no store, so it may end on any thread.
class NamedPath {
 public:
  explicit NamedPath(const DeleteRequest& request);

  /// The result if the path's `stat` failed with `error`.
  [[nodiscard]] DeleteResult unreachable(const Error& error) const;

  /// The result for an entry that is not to be deleted as a whole; nothing if it may be.
  [[nodiscard]] std::optional<DeleteResult> objection(const Entry& entry) const;

  /// Deletes an entry without looking inside it, unless there is an `objection`.
  Future<DeleteResult> start(Entry entry, Result<std::optional<std::string>> trash_root) const;

 private:
  /// An error for a path that was typed. A piped one is only skipped.
  [[nodiscard]] DeleteResult refuse(const Entry& entry, std::string_view reason, ErrorCode code,
                                    std::string_view cause) const;
  [[nodiscard]] std::optional<DeleteResult> objection_by_age(const Entry& entry) const;

  std::string path_;
  std::shared_ptr<const Removal> removal_;
  std::optional<Expected> expected_;
  bool missing_ok_;
};

}  // namespace howdah
