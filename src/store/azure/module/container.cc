#include <atomic>
#include <mutex>

#include "base/text.h"
#include "store/azure/module/blobs.h"
#include "store/azure/module/data_lake.h"

namespace howdah::azure {
namespace {

using object::Object;
using object::Removal;
using object::Reply;
using object::Upload;
using object::WriteOptions;

constexpr std::size_t largest_batch = 256;

std::string value_in(const Azure::Core::CaseInsensitiveMap& map, const std::string& name) {
  const auto found = map.find(name);
  return found == map.end() ? "" : found->second;
}

/// Early releases of WASB wrote the second name.
bool marks_folder(const Azure::Storage::Metadata& metadata) {
  return !metadata.empty() && (to_lower(value_in(metadata, folder_flag)) == "true" ||
                               to_lower(value_in(metadata, "asv_isfolder")) == "true");
}

template <class Page>
object::Listing listing_of(Page& page) {
  object::Listing listing{.next_token = page.NextPageToken.ValueOr("")};
  listing.objects.reserve(page.Blobs.size());
  for (blobs::Models::BlobItem& item : page.Blobs) {
    listing.objects.push_back(
        {.key = std::move(item.Name),
         .size = static_cast<std::uint64_t>(item.BlobSize),
         .modified = timestamp_of(item.Details.LastModified),
         .version = version_of(item.Details.ETag),
         .is_directory = item.BlobSize == 0 && marks_folder(item.Details.Metadata)});
  }
  return listing;
}

blobs::DeleteBlobOptions delete_options(const Removal& removal) {
  blobs::DeleteBlobOptions options;
  options.AccessConditions.IfMatch = etag_of(removal.version);
  return options;
}

class Container final : public object::Bucket {
 public:
  explicit Container(const Settings& settings) : session_(settings) {}

  [[nodiscard]] object::Traits traits() const override {
    return {.max_batch = batches_ ? largest_batch : 1};
  }

  Reply<object::Hierarchy*> hierarchy() override { return data_lake(); }

  Reply<Object> head(const std::string& key) override {
    return session_.call([&] {
      const auto reply = session_.blob(key).GetProperties();
      const auto& headers = reply.RawResponse->GetHeaders();
      const blobs::Models::BlobProperties& blob = reply.Value;
      return Object{.key = key,
                    .size = static_cast<std::uint64_t>(blob.BlobSize),
                    .modified = timestamp_of(blob.LastModified),
                    .version = version_of(blob.ETag),
                    .stamp = stamp_of(blob),
                    .is_directory = blob.BlobSize == 0 && marks_folder(blob.Metadata),
                    .owner = value_in(headers, "x-ms-owner"),
                    .group = value_in(headers, "x-ms-group"),
                    .permissions = mode_of(value_in(headers, "x-ms-permissions"))};
    });
  }

  Reply<object::Listing> list(const object::ListRequest& request) override {
    return data_lake().and_then([&](DataLake* lake) {
      return lake != nullptr ? lake->list(request) : list_blobs(request);
    });
  }

  Reply<void> get(const std::string& key, const std::string& version, std::uint64_t offset,
                  std::uint64_t length, const object::BodySink& sink) override {
    return session_.call([&] { read_blob(session_, key, version, offset, length, sink); });
  }

  Reply<std::string> put(const std::string& key, std::string_view bytes,
                         const WriteOptions& options) override {
    return session_.call([&] { return put_blob(session_, key, bytes, options); });
  }

  Reply<std::unique_ptr<Upload>> start_upload(const std::string& key,
                                              const WriteOptions& options) override {
    return session_.call([&] { return start_blob(session_, key, options); });
  }

  Reply<std::unique_ptr<Upload>> start_append(const Object& current, std::uint64_t length,
                                              const WriteOptions& options) override {
    return session_.call([&] { return extend_blob(session_, current, length, options); });
  }

  Reply<std::string> copy(const Object& from, const std::string& to,
                          const WriteOptions& options) override {
    return session_.call([&] { return copy_blob(session_, from, to, options); });
  }

  Reply<std::vector<Reply<void>>> remove(std::span<const Removal> keys) override {
    if (keys.size() > 1 && batches_) {
      auto outcomes = session_.call([&] { return remove_batch(keys); });
      if (outcomes || !may_work_one_by_one(outcomes.error())) return outcomes;
      batches_ = false;
    }
    std::vector<Reply<void>> outcomes;
    for (const Removal& removal : keys) outcomes.push_back(remove_one(removal));
    return outcomes;
  }

  /// The marker has the directory's own name, so it must never take a file's place.
  Reply<void> put_marker(const std::string& key) override {
    auto made = session_.call([&] {
      check_new_name(key);
      blobs::UploadBlockBlobOptions options;
      options.Metadata.emplace(folder_flag, "true");
      require({.absent = true}, options.AccessConditions);
      Azure::Core::IO::MemoryBodyStream nothing(nullptr, 0);
      session_.blob(key).AsBlockBlobClient().Upload(nothing, options);
    });
    if (made || made.error().error.code() != ErrorCode::changed) return made;
    return head(key).and_then(
        [&](const Object& there) { return there.is_directory ? Reply<void>() : made; });
  }

 private:
  /// A copy's target has its metadata before its content.
  static std::string stamp_of(const blobs::Models::BlobProperties& blob) {
    using Status = blobs::Models::CopyStatus;
    if (blob.CopyStatus.ValueOr(Status::Success) != Status::Success) return {};
    return value_in(blob.Metadata, std::string(object::stamp_name));
  }

  Reply<DataLake*> data_lake() {
    return session_.call([&] {
      const std::scoped_lock lock(mutex_);
      if (!lake_) lake_ = find_data_lake(session_);
      if (*lake_) batches_ = false;
      return lake_->get();
    });
  }

  Reply<object::Listing> list_blobs(const object::ListRequest& request) {
    return session_.call([&] {
      blobs::ListBlobsOptions options;
      if (!request.prefix.empty()) options.Prefix = request.prefix;
      if (!request.token.empty()) options.ContinuationToken = request.token;
      options.PageSizeHint = static_cast<std::int32_t>(request.max_keys);
      options.Include = blobs::Models::ListBlobsIncludeFlags::Metadata;
      if (!request.delimited) {
        auto page = session_.container().ListBlobs(options);
        return listing_of(page);
      }
      auto page = session_.container().ListBlobsByHierarchy("/", options);
      object::Listing listing = listing_of(page);
      listing.prefixes = std::move(page.BlobPrefixes);
      return listing;
    });
  }

  /// Some logins may delete and not batch, which Azurite tells a SAS by a server error.
  [[nodiscard]] bool may_work_one_by_one(const object::Failure& failure) const {
    if (failure.fault == object::Fault::final) return failure.error.code() != ErrorCode::cancelled;
    return failure.fault == object::Fault::maybe_applied && !failure.error.lost_connection() &&
           session_.settings().login.kind == Login::Kind::sas;
  }

  Reply<void> remove_one(const Removal& removal) {
    return session_.call([&] { session_.blob(removal.key).Delete(delete_options(removal)); });
  }

  std::vector<Reply<void>> remove_batch(std::span<const Removal> keys) {
    blobs::BlobContainerBatch batch = session_.container().CreateBatch();
    std::vector<Azure::Storage::DeferredResponse<blobs::Models::DeleteBlobResult>> replies;
    for (const Removal& removal : keys) {
      replies.push_back(
          batch.DeleteBlobUrl(session_.blob(removal.key).GetUrl(), delete_options(removal)));
    }
    session_.container().SubmitBatch(batch);
    std::vector<Reply<void>> outcomes;
    outcomes.reserve(replies.size());
    for (const auto& reply : replies) {
      outcomes.push_back(session_.call([&] { reply.GetResponse(); }));
    }
    return outcomes;
  }

  Session session_;
  std::atomic<bool> batches_ = true;
  std::mutex mutex_;
  /// None until it is known whether there is one.
  std::optional<std::unique_ptr<DataLake>> lake_;
};

class SdkModule final : public AzureModule {
 public:
  Result<std::unique_ptr<object::Bucket>> open(const Settings& settings) override {
    return attempt(
        [&]() -> std::unique_ptr<object::Bucket> { return std::make_unique<Container>(settings); });
  }
};

}  // namespace
}  // namespace howdah::azure

HOWDAH_MODULE(howdah::azure::AzureModule, howdah::azure::SdkModule)
