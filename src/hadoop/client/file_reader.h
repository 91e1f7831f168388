#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hadoop/client/session.h"

namespace howdah::hadoop {

/// One version of a file. Thread-safe: it does not change once it is open.
class FileReader {
 public:
  using Sink = std::function<void(std::string_view)>;

  /// `found` is its layout, if that has just been asked for.
  FileReader(std::shared_ptr<Cluster> cluster, std::string path,
             std::optional<FileLayout> found = std::nullopt);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool may_grow() const { return may_grow_; }
  [[nodiscard]] bool has_range(std::uint64_t offset, std::uint64_t length) const {
    return offset <= size_ && length <= size_ - offset;
  }
  /// The length of the first block or block group.
  [[nodiscard]] std::uint64_t block_size() const;
  /// Whether one stream is held to the speed at which one thread of a DataNode seals it.
  [[nodiscard]] bool is_bound_by_cipher() const;

  /// Gives `sink` each byte of the range once, verified, moving on to other replicas as needed.
  void stream(std::uint64_t offset, std::uint64_t length, const Sink& sink) const;

 private:
  /// As `stream`, with the bytes as the DataNodes have them.
  void stream_stored(std::uint64_t offset, std::uint64_t length, const Sink& sink) const;

  std::shared_ptr<Cluster> cluster_;
  std::string path_;
  /// Without gaps from offset 0.
  std::vector<LocatedBlock> blocks_;
  std::optional<ErasurePolicy> erasure_;
  std::optional<FileKey> key_;
  std::uint64_t size_ = 0;
  bool may_grow_ = false;
};

}  // namespace howdah::hadoop
