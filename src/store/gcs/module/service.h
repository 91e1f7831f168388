#pragma once

#include <google/cloud/storage/internal/rest/stub.h>

#include <string>
#include <vector>

#include "store/cloud/transport.h"
#include "store/gcs/gcs_module.h"
#include "store/gcs/module/read_checksums.h"

namespace howdah::gcs {

using google::cloud::storage::ComposeSourceObject;
using google::cloud::storage::ObjectMetadata;

/// The JSON API's calls on one bucket, one request each. They throw: see `guarded`. Thread-safe.
///
/// A version is a generation. Where one is given, any other is `changed`.
class Service {
 public:
  explicit Service(const Settings& settings);

  ObjectMetadata describe(const std::string& key, const std::string& version = {});
  object::Listing list(const object::ListRequest& request);
  /// As Bucket::get. The bytes that complete an object are held back unless its CRC32C is right.
  void read(const std::string& key, const std::string& version, std::uint64_t offset,
            std::uint64_t length, const object::BodySink& sink);
  void remove(const std::string& key, const std::string& version = {});

  // These give the new version.

  std::string insert(const std::string& key, std::string_view bytes, ObjectMetadata properties,
                     const object::Condition& condition);
  std::string compose(const std::string& key, std::vector<ComposeSourceObject> sources,
                      ObjectMetadata properties, const object::Condition& condition);
  /// In as many requests as the service wants.
  std::string rewrite(const ObjectMetadata& from, const std::string& to, ObjectMetadata properties,
                      const object::Condition& condition);

 private:
  template <class Method, class Request>
  auto call(Method method, const Request& request);

  std::string bucket_;
  google::cloud::Options options_;
  google::cloud::storage::internal::RestStub stub_;
  ReadChecksums checksums_;
};

object::Object object_of(const ObjectMetadata& metadata);

/// What a new object is given: what can be set of `earlier`'s properties, and the stamp.
ObjectMetadata properties_for(const object::WriteOptions& options,
                              const ObjectMetadata& earlier = {});

/// Runs calls of a Service, and gives what they return or throw as a value.
template <class Work>
auto guarded(Work&& work) {
  return cloud::guarded({}, std::forward<Work>(work));
}

}  // namespace howdah::gcs
