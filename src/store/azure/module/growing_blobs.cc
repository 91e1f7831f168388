// Append blobs and page blobs.
#include <condition_variable>
#include <mutex>

#include "base/backoff.h"
#include "store/azure/module/uploads.h"
#include "store/object/aside.h"

namespace howdah::azure {
namespace {

using namespace std::chrono_literals;
using object::Fault;
using object::Reply;

constexpr std::uint64_t page_size = 512;
/// The most that one request writes to a page blob.
constexpr std::size_t largest_write = std::size_t{4} << 20U;

std::string append_at(const blobs::BlobClient& blob, std::uint64_t offset, std::string_view bytes,
                      const std::string& version = {}) {
  Payload payload(bytes);
  blobs::AppendBlockOptions options;
  options.TransactionalContentHash = payload.hash;
  options.AccessConditions.IfAppendPositionEqual = static_cast<std::int64_t>(offset);
  options.AccessConditions.IfMatch = etag_of(version);
  return version_of(blob.AsAppendBlobClient().AppendBlock(payload.stream, options).Value.ETag);
}

class AppendBlock final : public object::Upload {
 public:
  explicit AppendBlock(Target target) : target_(std::move(target)) {}

  Reply<void> put_part(const object::Part& part) override {
    return target_.session->call([&] { bytes_ = part.bytes; });
  }

  Reply<std::string> complete() override {
    auto version = target_.session->call([&] {
      return append_at(target_.session->blob(target_.key), target_.start_size(), bytes_,
                       target_.condition.version);
    });
    if (version || version.error().fault != Fault::maybe_applied) return version;
    // A block bears no stamp, so ours could not be told from another writer's.
    return std::unexpected(object::Failure{
        .error = make_error(ErrorCode::outcome_unknown, "the bytes may have been appended: {}",
                            version.error().error.message())});
  }

  Reply<void> abort() override { return {}; }

 private:
  Target target_;
  std::string bytes_;
};

class UploadAside final : public object::Upload {
 public:
  UploadAside(Target target, BlobType type)
      : target_(std::move(target)),
        type_(type),
        aside_(object::Aside(target_.key).key("blob")),
        blob_(target_.session->blob(aside_)) {}

  Reply<void> put_part(const object::Part& part) override {
    return target_.session->call([&] {
      if (type_ == BlobType::page && part.bytes.size() % page_size != 0) {
        fail(ErrorCode::bad_input,
             "a page blob holds multiples of {} bytes, which {} is not; use a block blob",
             page_size, part.offset + part.bytes.size());
      }
      std::unique_lock lock(mutex_);
      if (!wait_until(turn_, lock, Clock::now() + 1h, [&] { return next_part_ >= part.index; })) {
        fail(ErrorCode::timeout, "an earlier part of it was never sent");
      }
      if (next_part_ > part.index) return;
      if (!begun_) begin();
      const std::uint64_t offset = target_.start_size() + part.offset;
      type_ == BlobType::page ? write_pages(offset, part.bytes) : write_blocks(offset, part.bytes);
      ++next_part_;
      turn_.notify_all();
    });
  }

  Reply<std::string> complete() override {
    may_be_in_copy_ = true;
    auto version = target_.session->call([&] { return copy_to(target_, aside_, {}); });
    may_be_in_copy_ = !version;
    if (version) std::ignore = abort();
    return version;
  }

  Reply<void> abort() override {
    const CleanupScope cleanup;
    return target_.session->call([&] {
      if (!may_be_in_copy_ || !is_needed()) blob_.DeleteIfExists();
    });
  }

 private:
  /// While a copy of it is unfinished, the target is empty and only this has the bytes.
  [[nodiscard]] bool is_needed() const {
    using Status = blobs::Models::CopyStatus;
    const auto now = target_.session->call(
        [&] { return target_.session->blob(target_.key).GetProperties().Value; });
    if (!now) return now.error().error.code() != ErrorCode::not_found;
    return now->CopyStatus.ValueOr(Status::Success) != Status::Success;
  }

  void begin() {
    if (target_.start) {
      copy_to({.session = target_.session, .key = aside_}, target_.key, target_.condition.version);
    } else if (type_ == BlobType::page) {
      blob_.AsPageBlobClient().Create(0);
    } else {
      blob_.AsAppendBlobClient().Create();
    }
    begun_ = true;
  }

  void write_pages(std::uint64_t offset, std::string_view bytes) const {
    const blobs::PageBlobClient pages = blob_.AsPageBlobClient();
    pages.Resize(static_cast<std::int64_t>(offset + bytes.size()));
    for (std::size_t done = 0; done < bytes.size(); done += largest_write) {
      Payload payload(bytes.substr(done, largest_write));
      blobs::UploadPagesOptions options;
      options.TransactionalContentHash = payload.hash;
      pages.UploadPages(static_cast<std::int64_t>(offset + done), payload.stream, options);
    }
  }

  void write_blocks(std::uint64_t offset, std::string_view bytes) const {
    // The blob is ours alone, so its length says how far a failed attempt at this part came.
    std::size_t done = static_cast<std::uint64_t>(blob_.GetProperties().Value.BlobSize) - offset;
    for (; done < bytes.size(); done += largest_write) {
      append_at(blob_, offset + done, bytes.substr(done, largest_write));
    }
  }

  Target target_;
  BlobType type_;
  std::string aside_;
  blobs::BlobClient blob_;
  std::mutex mutex_;
  std::condition_variable_any turn_;
  std::size_t next_part_ = 0;
  bool begun_ = false;
  bool may_be_in_copy_ = false;
};

}  // namespace

std::unique_ptr<object::Upload> append_block(Target target) {
  return std::make_unique<AppendBlock>(std::move(target));
}

std::unique_ptr<object::Upload> upload_aside(Target target, BlobType type) {
  return std::make_unique<UploadAside>(std::move(target), type);
}

std::string copy_to(const Target& target, const std::string& from, const std::string& version) {
  using Status = blobs::Models::CopyStatus;
  const blobs::BlobClient blob = target.session->blob(target.key);
  blobs::StartBlobCopyFromUriOptions options;
  options.Metadata = target.metadata;
  options.SourceAccessConditions.IfMatch = etag_of(version);
  require(target.condition, options.AccessConditions);
  const auto copy = blob.StartCopyFromUri(target.session->blob(from).GetUrl(), options);
  const auto& reply = copy.GetRawResponse().GetHeaders();
  if (reply.at("x-ms-copy-status") == "success") return version_of(reply.at("etag"));

  // The blob already bears its stamp, so no failure from here on may be settled by that.
  const auto finished = target.session->call([&] {
    for (Backoff pauses(50ms, 2s, 1h); pauses.sleep();) {
      const auto now = blob.GetProperties().Value;
      if (now.CopyId.ValueOr("") != reply.at("x-ms-copy-id")) break;
      const Status status = now.CopyStatus.ValueOr(Status::Failed);
      if (status == Status::Success) return version_of(now.ETag);
      if (status != Status::Pending) break;
    }
    fail(ErrorCode::io, "it failed, was overtaken, or took more than an hour");
  });
  if (finished) return *finished;
  fail(ErrorCode::outcome_unknown, "the service's copy of {} to it may be unfinished: {}", from,
       finished.error().error.message());
}

}  // namespace howdah::azure
