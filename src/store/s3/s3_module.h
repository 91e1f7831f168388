// Amazon S3 and the servers that speak its protocol. The AWS SDK does the work, in module/.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "base/module.h"
#include "store/object/bucket.h"

namespace howdah::s3 {

enum class Login : std::uint8_t {
  keys,
  anonymous,
  /// The SDK's search: variables, profile files, web identity, container and instance roles.
  environment,
  instance_role,
};

struct Settings {
  std::string bucket;
  /// With its scheme. Empty for Amazon's own.
  std::string endpoint;
  /// If empty, that of the AWS environment, or the one that the server names.
  std::string region;
  bool path_style = false;
  bool use_environment = true;

  Login login = Login::environment;
  std::string access_key;
  std::string secret_key;
  std::string session_token;

  std::string ca_file;
  std::string proxy_host;
  unsigned proxy_port = 0;
  Duration connect_timeout{};
  /// How long a server may be silent.
  Duration timeout{};

  /// Uploads carry an MD5, which every server checks, and not the much cheaper CRC32C.
  bool md5 = false;
  /// Alibaba's OSS has a header of its own against overwriting, and no write on a version.
  bool oss = false;
  /// What each new object is sent with, such as how to encrypt it.
  std::map<std::string, std::string> object_headers;
};

struct Module {
  static constexpr ModuleName module{.name = "s3", .revision = 1, .purpose = "S3 and OSS"};

  virtual ~Module() = default;
  virtual Result<std::unique_ptr<object::Bucket>> connect(const Settings& settings) = 0;
};

}  // namespace howdah::s3
