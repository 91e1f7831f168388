// An Upload for each way in which a blob can come to be or grow. None shows before `complete`.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "store/azure/module/session.h"

namespace howdah::azure {

/// The blob that a write makes.
struct Target {
  const Session* session = nullptr;
  std::string key;
  object::Condition condition;
  Azure::Storage::Metadata metadata;
  /// The blob that is there, if the write adds to it.
  std::optional<blobs::Models::BlobProperties> start;

  [[nodiscard]] std::uint64_t start_size() const {
    return start ? static_cast<std::uint64_t>(start->BlobSize) : 0;
  }
};

/// Bytes as the SDK takes them, with the checksum that the service verifies.
struct Payload {
  explicit Payload(std::string_view bytes);

  Azure::Core::IO::MemoryBodyStream stream;
  Azure::Storage::ContentHash hash;
};

/// Stages blocks, and commits them behind those that the blob has.
std::unique_ptr<object::Upload> upload_blocks(Target target);

/// One Append Block, so for one part only.
std::unique_ptr<object::Upload> append_block(Target target);

/// An append blob or a page blob. These show as they grow, so one is built under a hidden name and
/// then copied into place.
std::unique_ptr<object::Upload> upload_aside(Target target, BlobType type);

/// Copies that version of `from` inside the service, and gives the new version.
std::string copy_to(const Target& target, const std::string& from, const std::string& version);

}  // namespace howdah::azure
