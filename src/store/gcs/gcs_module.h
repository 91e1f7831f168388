// What crosses to the module "gcs" (module/), which holds Google's SDK.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/module.h"
#include "net/http.h"
#include "store/object/bucket.h"

namespace howdah::gcs {

struct Login {
  enum class Kind : std::uint8_t { anonymous, document, machine };

  Kind kind = Kind::anonymous;
  /// Google's JSON for a service account, a user or an external account. It holds secrets.
  std::string document;
  /// Where the document came from, for errors.
  std::string source;
  /// If not empty, it takes the place of the document's.
  std::string token_server;
};

struct Settings {
  std::string bucket;
  /// With no final '/'.
  std::string endpoint;
  Login login;
  /// Made by the host, since only that can find the module "http".
  std::shared_ptr<net::HttpClient> http;
};

struct GcsModule {
  static constexpr ModuleName module{
      .name = "gcs", .revision = 2, .purpose = "Google Cloud Storage"};

  virtual ~GcsModule() = default;
  /// Contacts no server.
  virtual Result<std::unique_ptr<object::Bucket>> open(const Settings& settings) = 0;
};

}  // namespace howdah::gcs
