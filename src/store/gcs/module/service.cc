#include "store/gcs/module/service.h"

#include <google/cloud/rest_options.h>

#include "base/text.h"
#include "store/gcs/module/rest_client.h"

namespace howdah::gcs {
namespace {

namespace storage = google::cloud::storage;
namespace api = storage::internal;

template <class T>
T value_of(google::cloud::StatusOr<T> answer) {
  if (!answer) fail(ErrorCode::protocol, "the service's reply is not what its API promises");
  return *std::move(answer);
}

storage::IfGenerationMatch generation(const std::string& version) {
  return version.empty() ? storage::IfGenerationMatch()
                         : storage::IfGenerationMatch(std::stoll(version));
}

storage::IfGenerationMatch generation(const object::Condition& condition) {
  return condition.absent ? storage::IfGenerationMatch(0) : generation(condition.version);
}

/// The service takes a key only as a parameter, and without the version that it reports.
template <class Parameter>
Parameter kms_key(const ObjectMetadata& properties) {
  const std::string& name = properties.kms_key_name();
  return name.empty() ? Parameter() : Parameter(name.substr(0, name.find("/cryptoKeyVersions/")));
}

void check_new_name(const std::string& key) {
  constexpr std::size_t longest = 1024;
  if (key.size() > longest || key.find_first_of("\r\n") != std::string::npos || !is_utf8(key)) {
    fail(ErrorCode::invalid_path,
         "Cloud Storage takes only names in UTF-8 of up to {} bytes, with no line break", longest);
  }
}

}  // namespace

Service::Service(const Settings& settings)
    : bucket_(settings.bucket),
      options_(google::cloud::Options().set<api::TargetApiVersionOption>("v1")),
      stub_(options_, make_rest_client(settings), nullptr) {}

template <class Method, class Request>
auto Service::call(Method method, const Request& request) {
  google::cloud::rest_internal::RestContext context;
  return value_of((stub_.*method)(context, options_, request));
}

ObjectMetadata Service::describe(const std::string& key, const std::string& version) {
  api::GetObjectMetadataRequest request(bucket_, key);
  request.set_multiple_options(generation(version));
  return call(&api::RestStub::GetObjectMetadata, request);
}

object::Listing Service::list(const object::ListRequest& request) {
  api::ListObjectsRequest asked(bucket_);
  asked.set_page_token(request.token);
  asked.set_multiple_options(
      storage::Prefix(request.prefix), storage::Delimiter(request.delimited ? "/" : ""),
      storage::MaxResults(static_cast<std::int64_t>(request.max_keys)),
      storage::Fields("items(name,size,updated,generation),prefixes,nextPageToken"));
  api::ListObjectsResponse page = call(&api::RestStub::ListObjects, asked);
  object::Listing listing{.prefixes = std::move(page.prefixes),
                          .next_token = std::move(page.next_page_token)};
  listing.objects.reserve(page.items.size());
  for (const ObjectMetadata& item : page.items) listing.objects.push_back(object_of(item));
  return listing;
}

void Service::read(const std::string& key, const std::string& version, std::uint64_t offset,
                   std::uint64_t length, const object::BodySink& sink) {
  const std::uint64_t end = offset + length;
  api::ReadObjectRangeRequest request(bucket_, key);
  // Unless gzip is accepted, the service unpacks an object that is marked as packed.
  request.set_multiple_options(
      generation(version), storage::AcceptEncodingGzip(),
      storage::ReadRange(static_cast<std::int64_t>(offset), static_cast<std::int64_t>(end)));
  const auto source = call(&api::RestStub::ReadObject, request);
  const std::string id = version + "/" + key;
  std::string buffer(std::min(length, std::uint64_t{256} << 10U), '\0');
  std::optional<api::ReadSourceResult> first;  // Only that has what the headers say.
  while (offset < end) {
    const auto got = value_of(source->Read(buffer.data(), std::min(end - offset, buffer.size())));
    const std::string_view bytes(buffer.data(), got.bytes_received);
    if (!first) first = got;
    if (bytes.empty() || !first->size || first->transformation) {
      fail(ErrorCode::protocol, "the service did not send the range as it is stored");
    }
    if (const auto whole = checksums_.add(id, *first->size, offset, bytes)) {
      const std::string& sent = first->hashes.crc32c;
      if (*whole != (sent.empty() ? describe(key, version).crc32c() : sent)) {
        fail(ErrorCode::corrupt, "what was read does not match its CRC32C");
      }
    }
    if (!sink(bytes)) throw_cancelled();
    offset += bytes.size();
  }
}

void Service::remove(const std::string& key, const std::string& version) {
  api::DeleteObjectRequest request(bucket_, key);
  request.set_multiple_options(generation(version));
  call(&api::RestStub::DeleteObject, request);
}

std::string Service::insert(const std::string& key, std::string_view bytes,
                            ObjectMetadata properties, const object::Condition& condition) {
  check_new_name(key);
  // The SDK adds the CRC32C, and the service refuses bytes that do not match it.
  api::InsertObjectMediaRequest request(bucket_, key, bytes);
  request.set_option(kms_key<storage::KmsKeyName>(properties));
  request.set_multiple_options(generation(condition), storage::DisableMD5Hash(true),
                               storage::WithObjectMetadata(std::move(properties)));
  return std::to_string(call(&api::RestStub::InsertObjectMedia, request).generation());
}

std::string Service::compose(const std::string& key, std::vector<ComposeSourceObject> sources,
                             ObjectMetadata properties, const object::Condition& condition) {
  check_new_name(key);
  api::ComposeObjectRequest request(bucket_, std::move(sources), key);
  request.set_option(kms_key<storage::KmsKeyName>(properties));
  request.set_multiple_options(generation(condition),
                               storage::WithObjectMetadata(std::move(properties)));
  return std::to_string(call(&api::RestStub::ComposeObject, request).generation());
}

std::string Service::rewrite(const ObjectMetadata& from, const std::string& to,
                             ObjectMetadata properties, const object::Condition& condition) {
  check_new_name(to);
  api::RewriteObjectRequest request(bucket_, from.name(), bucket_, to, {});
  request.set_option(kms_key<storage::DestinationKmsKeyName>(properties));
  request.set_multiple_options(generation(condition),
                               storage::IfSourceGenerationMatch(from.generation()),
                               storage::WithObjectMetadata(std::move(properties)));
  while (true) {
    const api::RewriteObjectResponse progress = call(&api::RestStub::RewriteObject, request);
    if (progress.done) return std::to_string(progress.resource.generation());
    request.set_rewrite_token(progress.rewrite_token);
  }
}

object::Object object_of(const ObjectMetadata& metadata) {
  const auto stamp = metadata.metadata().find(std::string(object::stamp_name));
  return {.key = metadata.name(),
          .size = metadata.size(),
          .modified = std::chrono::floor<Timestamp::duration>(metadata.updated()),
          .version = std::to_string(metadata.generation()),
          .stamp = stamp == metadata.metadata().end() ? "" : stamp->second};
}

ObjectMetadata properties_for(const object::WriteOptions& options, const ObjectMetadata& earlier) {
  ObjectMetadata properties;
  const std::string& type = earlier.content_type();
  properties.set_content_type(type.empty() ? "application/octet-stream" : type)
      .set_content_encoding(earlier.content_encoding())
      .set_content_language(earlier.content_language())
      .set_content_disposition(earlier.content_disposition())
      .set_cache_control(earlier.cache_control())
      .set_storage_class(earlier.storage_class())
      .set_kms_key_name(earlier.kms_key_name());
  if (earlier.has_custom_time()) properties.set_custom_time(earlier.custom_time());
  properties.mutable_metadata() = earlier.metadata();
  const std::string name(object::stamp_name);
  properties.delete_metadata(name);
  if (!options.stamp.empty()) properties.upsert_metadata(name, options.stamp);
  return properties;
}

}  // namespace howdah::gcs
