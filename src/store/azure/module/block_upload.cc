#include <algorithm>
#include <map>
#include <mutex>

#include "base/random.h"
#include "base/text.h"
#include "store/azure/module/blobs.h"
#include "store/azure/module/uploads.h"

namespace howdah::azure {
namespace {

using object::Reply;

/// The bytes in a new blob's block ids. All of one blob's must be as long.
constexpr std::size_t usual_id_size = 16;
/// Random ids that are shorter might meet another writer's.
constexpr std::size_t shortest_id_size = 10;
/// Of the 50,000 that a blob can have, which leaves room for an append of any size.
constexpr std::size_t most_kept_blocks = 40'000;
constexpr std::uint64_t carried_block_size = std::uint64_t{8} << 20U;

class BlockUpload final : public object::Upload {
 public:
  explicit BlockUpload(Target target)
      : target_(std::move(target)), blob_(target_.session->blob(target_.key).AsBlockBlobClient()) {
    if (target_.start_size() > 0 && !keep_blocks()) carry_over();
  }

  Reply<void> put_part(const object::Part& part) override {
    return target_.session->call([&] {
      std::string id = stage(part.bytes);
      const std::scoped_lock lock(mutex_);
      parts_[part.index] = std::move(id);
    });
  }

  Reply<std::string> complete() override {
    auto version = target_.session->call([&] {
      std::vector<std::string> ids = first_;
      for (const auto& [index, id] : parts_) ids.push_back(id);
      return version_of(blob_.CommitBlockList(ids, commit_options()).Value.ETag);
    });
    const bool has_condition = target_.condition.absent || !target_.condition.version.empty();
    if (!version && version.error().error.code() == ErrorCode::changed && !has_condition) {
      version.error().error = {ErrorCode::busy, "another writer replaced it first"};
    }
    return version;
  }

  /// Staged blocks are never seen, and no call frees only ours. The service does within a week.
  Reply<void> abort() override { return {}; }

 private:
  std::string stage(std::string_view bytes) const {
    std::string id = encode_base64(random_bytes(id_size_));
    Payload payload(bytes);
    blobs::StageBlockOptions options;
    options.TransactionalContentHash = payload.hash;
    blob_.StageBlock(id, payload.stream, options);
    return id;
  }

  /// False if the blob's blocks cannot be built on: one written in one piece, or through the Data
  /// Lake API, shows none.
  bool keep_blocks() {
    const auto list = blob_.GetBlockList().Value;
    if (version_of(list.ETag) != target_.condition.version) {
      fail(ErrorCode::changed, "another writer changed it");
    }
    std::uint64_t size = 0;
    std::vector<std::string> ids;
    for (const auto& block : list.CommittedBlocks) {
      size += static_cast<std::uint64_t>(block.Size);
      ids.push_back(block.Name);
    }
    if (size != target_.start_size()) return false;
    const std::size_t id_size = decode_base64(ids.front()).value_or("").size();
    if (id_size < shortest_id_size || ids.size() > most_kept_blocks) return false;
    id_size_ = id_size;
    first_ = std::move(ids);
    return true;
  }

  /// Stages the content anew, so that later appends need not.
  void carry_over() {
    const std::uint64_t size = target_.start_size();
    const std::uint64_t step = std::max(carried_block_size, 2 * size / most_kept_blocks);
    std::string block;
    for (std::uint64_t offset = 0; offset < size; offset += step) {
      block.clear();
      read_blob(*target_.session, target_.key, target_.condition.version, offset,
                std::min(step, size - offset), [&](std::string_view bytes) {
                  block += bytes;
                  return true;
                });
      first_.push_back(stage(block));
    }
  }

  /// A commit drops whatever it does not give again.
  [[nodiscard]] blobs::CommitBlockListOptions commit_options() const {
    blobs::CommitBlockListOptions options;
    options.Metadata = target_.metadata;
    require(target_.condition, options.AccessConditions);
    if (const auto& start = target_.start) {
      options.HttpHeaders = start->HttpHeaders;
      options.HttpHeaders.ContentHash = {};
      if (!start->IsAccessTierInferred.ValueOr(false)) options.AccessTier = start->AccessTier;
      if (start->TagCount.ValueOr(0) > 0) options.Tags = blob_.GetTags().Value;
    }
    return options;
  }

  Target target_;
  blobs::BlockBlobClient blob_;
  std::size_t id_size_ = usual_id_size;
  /// The blocks before the first part.
  std::vector<std::string> first_;
  std::mutex mutex_;
  std::map<std::size_t, std::string> parts_;
};

}  // namespace

Payload::Payload(std::string_view bytes)
    : stream(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()),
      hash{.Value = Azure::Storage::Crc64Hash().Final(
               reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()),
           .Algorithm = Azure::Storage::HashAlgorithm::Crc64} {}

std::unique_ptr<object::Upload> upload_blocks(Target target) {
  return std::make_unique<BlockUpload>(std::move(target));
}

}  // namespace howdah::azure
