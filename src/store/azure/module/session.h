#pragma once

#include <azure/storage/blobs.hpp>
#include <azure/storage/common/storage_exception.hpp>
#include <memory>
#include <string>
#include <vector>

#include "store/azure/module/pipeline.h"

namespace howdah::azure {

namespace blobs = Azure::Storage::Blobs;
using Azure::Storage::StorageException;

/// The metadata that makes an empty blob a directory, to WASB and to the service itself.
inline constexpr const char* folder_flag = "hdi_isfolder";

/// The SDK's clients for one container. Thread-safe.
class Session {
 public:
  explicit Session(Settings settings);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const blobs::BlobContainerClient& container() const { return container_; }
  /// Throws `invalid_path` for a name that the service would take for another.
  [[nodiscard]] blobs::BlobClient blob(const std::string& key) const;

  /// A client of the container at `endpoint`, logged in.
  template <class Client, class Options>
  [[nodiscard]] Client make_client(const std::string& endpoint, Options options) const {
    use_transport(options, transport_);
    const Login& login = settings_.login;
    const std::string url = endpoint + "/" + settings_.container;
    if (tokens_) return Client(url, tokens_, options);
    if (login.kind == Login::Kind::sas) return Client(url + "?" + login.secret, options);
    using SharedKey = Azure::Storage::StorageSharedKeyCredential;
    return Client(url, std::make_shared<SharedKey>(settings_.account, login.secret), options);
  }

  /// Runs calls of the SDK, and gives what they return or throw as a value.
  template <class Work>
  auto call(Work&& work) const {
    return cloud::guarded(secrets_, [&] {
      try {
        return std::forward<Work>(work)();
      } catch (const StorageException& refusal) {
        throw cloud::Failed(failure_of(refusal));
      }
    });
  }

 private:
  static object::Failure failure_of(const StorageException& refusal);

  Settings settings_;
  std::vector<std::string> secrets_;
  std::shared_ptr<cloud::Transport> transport_;
  std::shared_ptr<Azure::Core::Credentials::TokenCredential> tokens_;
  blobs::BlobContainerClient container_;
};

/// The value of a call; throws its failure if it has none.
template <class T>
T value_of(object::Reply<T> reply) {
  if (!reply) throw cloud::Failed(std::move(reply).error());
  if constexpr (!std::is_void_v<T>) return *std::move(reply);
}

/// An ETag without its quotes, which only some replies have.
std::string version_of(std::string_view etag);
inline std::string version_of(const Azure::ETag& etag) { return version_of(etag.ToString()); }
/// None for an empty version.
Azure::ETag etag_of(const std::string& version);

void require(const object::Condition& condition, Azure::MatchConditions& conditions);

Timestamp timestamp_of(const Azure::DateTime& time);

/// Mode bits from text such as "rwxr-x--T+"; none if it is not that.
std::optional<std::uint16_t> mode_of(std::string_view permissions);

/// Throws `invalid_path` for a name that the service would change.
void check_new_name(std::string_view key);

}  // namespace howdah::azure
