#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hadoop/block.h"

namespace howdah::hadoop {

/// Takes an open file's bytes to the DataNodes, replicated or erasure-coded. While it lives, the
/// lease is renewed. One thread at a time.
class ContentWriter {
 public:
  virtual ~ContentWriter() = default;

  /// Connects to the DataNodes of a block that `append` left open. It must come before `write`.
  virtual void reopen() {}
  /// False if it is certain that no DataNode has been given bytes since the last sync.
  [[nodiscard]] virtual bool may_have_sent() const { return true; }

  virtual void write(std::string_view bytes) = 0;
  /// Returns once readers can see all that was written, and it is on disk if `sync`.
  virtual void flush(bool sync) = 0;
  /// Puts everything on disk. Gives the file's last block, if there is one to tell the NameNode of.
  virtual std::optional<Block> finish() = 0;
};

/// Moves the start of `bytes` to `packet`, and says whether that is now full.
inline bool fill_packet(std::string& packet, std::size_t capacity, std::string_view& bytes) {
  const std::string_view part = bytes.substr(0, capacity - packet.size());
  packet += part;
  bytes.remove_prefix(part.size());
  return packet.size() == capacity;
}

}  // namespace howdah::hadoop
