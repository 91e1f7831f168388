// The AWS SDK, in module/, finds credentials and works out addresses. Requests do not go through
// it: it takes three times their CPU, resends silently, and holds a reply of any length.
#pragma once

#include <memory>
#include <string>

#include "base/module.h"
#include "store/s3/settings.h"

namespace howdah::s3 {

/// Thread-safe.
class CredentialSource {
 public:
  virtual ~CredentialSource() = default;

  /// They are renewed before they expire. Empty if there are none.
  virtual Result<Credentials> current() = 0;
};

/// Where a bucket is, and what its requests are signed for.
struct Address {
  /// Keys follow it after a '/'.
  std::string url;
  std::string region;
  std::string service = "s3";
};

struct Module {
  static constexpr ModuleName module{
      .name = "s3", .revision = 2, .purpose = "AWS profiles, roles and bucket addresses"};

  virtual ~Module() = default;

  /// For `Login::environment` and `Login::instance_role`.
  virtual Result<std::unique_ptr<CredentialSource>> find_credentials(Login login) = 0;
  /// `region` stands in for that of the settings.
  virtual Result<Address> locate(const Settings& settings, const std::string& region) = 0;
};

}  // namespace howdah::s3
