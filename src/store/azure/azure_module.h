// What crosses to the module "azure" (module/), which holds Microsoft's SDK.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/module.h"
#include "net/http.h"
#include "store/object/bucket.h"

namespace howdah::azure {

struct Login {
  enum class Kind : std::uint8_t {
    shared_key,
    sas,
    service_principal,
    workload_identity,
    managed_identity,
  };

  Kind kind = Kind::shared_key;
  /// The account's key, the SAS without its '?', or the client's secret.
  std::string secret;
  std::string tenant;
  std::string client_id;
  /// The authority that issues tokens. For a managed identity, the URL that does, or else empty
  /// for the one that the machine has.
  std::string token_server;
  /// Holds a workload's federated token.
  std::string token_file;
};

enum class BlobType : std::uint8_t { block, append, page };

struct Settings {
  std::string account;
  std::string container;
  /// URLs of the account, with no final '/'.
  std::string blob_endpoint;
  std::string lake_endpoint;
  Login login;
  /// Whether the account has a hierarchical namespace. If none, the service is asked.
  std::optional<bool> hierarchical;
  /// Taken for the answer if the login may not ask.
  bool likely_hierarchical = false;
  /// Of new blobs.
  BlobType blob_type = BlobType::block;
  /// Directories where Hadoop keeps page blobs in a framing of its own. Each ends in '/'.
  std::vector<std::string> framed_directories;
  /// Made by the host, since only that can find the module "http".
  std::shared_ptr<net::HttpClient> http;
};

struct AzureModule {
  static constexpr ModuleName module{.name = "azure", .revision = 2, .purpose = "Azure Storage"};

  virtual ~AzureModule() = default;
  /// Contacts no server.
  virtual Result<std::unique_ptr<object::Bucket>> open(const Settings& settings) = 0;
};

}  // namespace howdah::azure
