#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string_view>

#include "ops/copy/source_file.h"
#include "store/staged_writer.h"

namespace howdah {

/// Hears how many more bytes have moved, on any thread.
using OnBytes = std::function<void(std::uint64_t)>;

/// The copy engine. An operation has one, and calls it from as many threads as the target's
/// `transfer_concurrency` allows. Large files take turns, which bounds the memory.
class Copier {
 public:
  explicit Copier(OnBytes on_bytes = {}) : on_bytes_(std::move(on_bytes)) {}

  /// Makes `to` a copy of `source` followed by `trailer`, whole or not at all. The copy has no
  /// permission that the source lacks. Errors are those of `create_staged`, and `changed`.
  void copy(const SourceFile& source, const Location& to, StagedOptions options,
            std::string_view trailer = {});
  /// The same with the permissions that `options` give, whatever those of the source.
  void copy_as(const SourceFile& source, const Location& to, const StagedOptions& options,
               std::string_view trailer = {});

  /// All of `copy_as` but the commit, for a small file.
  [[nodiscard]] std::unique_ptr<Writer> stage(const SourceFile& source, const Location& to,
                                              const StagedOptions& options) const;

  /// Adds `source` to the end of `writer`, which has part of it if this throws.
  void append(const SourceFile& source, Writer& writer);

 private:
  class Turn;

  void stream(const SourceFile& source, std::uint64_t from, std::uint64_t to, Writer& writer) const;
  void copy_in_place(const SourceFile& source, Writer& writer, std::size_t streams) const;
  void copy_and_join(const SourceFile& source, Writer& writer, std::size_t streams,
                     std::string_view trailer) const;

  /// The streams of large files that run at once. Each holds a few MiB at either end.
  static constexpr std::size_t max_streams = 8;

  OnBytes on_bytes_;
  std::mutex mutex_;
  std::condition_variable_any stream_freed_;
  std::size_t free_streams_ = max_streams;
};

}  // namespace howdah
