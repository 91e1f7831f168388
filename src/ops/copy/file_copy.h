#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "howdah/copy.h"
#include "ops/copy/copier.h"
#include "ops/copy/receipts.h"
#include "ops/copy/small_copier.h"
#include "ops/copy/target_directory.h"
#include "ops/copy/throttle.h"
#include "ops/delete/deleter.h"

namespace howdah {

struct FileToCopy {
  Location source;
  Entry entry;
  Location target;
  /// It was named itself, so what is at `target` may well have come from another file.
  bool is_alone = false;
  /// Null where the file is the whole copy.
  std::shared_ptr<TargetDirectory> directory;
  /// Null where none may stand in for a comparison.
  Receipts* receipts = nullptr;
  /// For `--move`: how the source is deleted.
  std::optional<DeleteRequest> removal;
  /// If another machine has taken it as far as a verified copy: `copied` or `skipped`, or why not.
  std::optional<Result<CopyStatus>> outcome;
};

/// Takes one file from deciding whether to copy it to deleting its source. Thread-safe.
class FileCopy {
 public:
  explicit FileCopy(const CopyOptions& options);

  /// A failure is a result. Throws only if it was cancelled.
  CopyResult run(const FileToCopy& file);

  /// Whether a receipt shows that the file needs no copying. Reads no content.
  static bool has_receipt(const FileToCopy& file);

  /// Starts what `run` does, if the file is small and new and needs no more than copying, and can
  /// share the work with others. For one thread.
  std::optional<Future<CopyResult>> start_if_small(const FileToCopy& file);

  /// What is to be preserved; nothing without `--preserve`.
  [[nodiscard]] const std::vector<Attribute>& attributes() const { return attributes_; }

 private:
  void settle(const FileToCopy& file, CopyResult& result);
  static void finish(const FileToCopy& file, CopyResult& result);
  bool is_same(const FileToCopy& file, const Location& source, const Entry& entry,
               const Present& there);
  void transfer(const Location& source, const Entry& entry, const Location& target, bool replace);
  void verify(const Location& source, const Location& copy, const Location& target);

  const CopyOptions& options_;
  std::vector<Attribute> attributes_;
  Throttle throttle_;
  OnBytes on_read_ = [this](std::uint64_t bytes) { throttle_.pass(bytes); };
  Copier copier_;
  SmallCopier small_{copier_};
};

/// The request that deletes `entry` unless it has changed since it was listed.
DeleteRequest prepare_removal(Deleter& deleter, const std::string& url, const Present& entry,
                              const CopyOptions& options);

}  // namespace howdah
