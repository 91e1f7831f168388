#include "store/azure/module/blobs.h"

#include <algorithm>

#include "store/azure/module/uploads.h"

namespace howdah::azure {
namespace {

/// No upload is given a smaller first part, unless that is all of it.
constexpr std::uint64_t smallest_part = std::uint64_t{8} << 20U;

void refuse_framed(const Session& session, const std::string& key) {
  const auto holds_key = [&](const std::string& directory) { return key.starts_with(directory); };
  if (std::ranges::any_of(session.settings().framed_directories, holds_key)) {
    fail(ErrorCode::unsupported,
         "is below fs.azure.page.blob.dir, where Hadoop keeps page blobs in a format of its own");
  }
}

Target new_target(const Session& session, const std::string& key,
                  const object::WriteOptions& options, Azure::Storage::Metadata metadata = {}) {
  check_new_name(key);
  refuse_framed(session, key);
  metadata.erase(std::string(object::stamp_name));
  if (!options.stamp.empty()) metadata.emplace(object::stamp_name, options.stamp);
  return {.session = &session,
          .key = key,
          .condition = options.condition,
          .metadata = std::move(metadata)};
}

blobs::Models::BlobProperties properties_of(const Session& session, const object::Object& blob) {
  blobs::GetBlobPropertiesOptions options;
  options.AccessConditions.IfMatch = etag_of(blob.version);
  return session.blob(blob.key).GetProperties(options).Value;
}

}  // namespace

void read_blob(const Session& session, const std::string& key, const std::string& version,
               std::uint64_t offset, std::uint64_t length, const object::BodySink& sink) {
  blobs::DownloadBlobOptions options;
  options.Range = {.Offset = static_cast<std::int64_t>(offset),
                   .Length = static_cast<std::int64_t>(length)};
  options.AccessConditions.IfMatch = etag_of(version);
  const auto download = session.blob(key).Download(options).Value;
  if (download.BlobType == blobs::Models::BlobType::PageBlob) refuse_framed(session, key);
  std::string buffer(std::min(length, std::uint64_t{256} << 10U), '\0');
  while (length > 0) {
    const std::size_t size = download.BodyStream->Read(
        reinterpret_cast<std::uint8_t*>(buffer.data()), std::min(length, buffer.size()));
    if (size == 0) fail(ErrorCode::protocol, "the service sent {} bytes too few", length);
    if (!sink({buffer.data(), size})) throw_cancelled();
    length -= size;
  }
}

std::string put_blob(const Session& session, const std::string& key, std::string_view bytes,
                     const object::WriteOptions& options) {
  Target target = new_target(session, key, options);
  if (const BlobType type = session.settings().blob_type; type != BlobType::block) {
    const auto upload = upload_aside(std::move(target), type);
    auto version = upload->put_part({.bytes = bytes, .last = true}).and_then([&] {
      return upload->complete();
    });
    if (!version) std::ignore = upload->abort();
    return value_of(std::move(version));
  }
  Payload payload(bytes);
  blobs::UploadBlockBlobOptions upload;
  upload.TransactionalContentHash = payload.hash;
  upload.Metadata = std::move(target.metadata);
  require(target.condition, upload.AccessConditions);
  return version_of(
      session.blob(key).AsBlockBlobClient().Upload(payload.stream, upload).Value.ETag);
}

std::unique_ptr<object::Upload> start_blob(const Session& session, const std::string& key,
                                           const object::WriteOptions& options) {
  Target target = new_target(session, key, options);
  const BlobType type = session.settings().blob_type;
  return type == BlobType::block ? upload_blocks(std::move(target))
                                 : upload_aside(std::move(target), type);
}

std::unique_ptr<object::Upload> extend_blob(const Session& session, const object::Object& current,
                                            std::uint64_t length,
                                            const object::WriteOptions& options) {
  using Type = blobs::Models::BlobType;
  const auto properties = properties_of(session, current);
  Target target = new_target(session, current.key, options, properties.Metadata);
  target.condition = {.version = current.version};
  target.start = properties;
  if (properties.BlobType == Type::BlockBlob) return upload_blocks(std::move(target));
  if (properties.BlobType == Type::PageBlob) return upload_aside(std::move(target), BlobType::page);
  return length <= smallest_part ? append_block(std::move(target))
                                 : upload_aside(std::move(target), BlobType::append);
}

std::string copy_blob(const Session& session, const object::Object& from, const std::string& to,
                      const object::WriteOptions& options) {
  const Target target = new_target(session, to, options, properties_of(session, from).Metadata);
  return copy_to(target, from.key, from.version);
}

}  // namespace howdah::azure
