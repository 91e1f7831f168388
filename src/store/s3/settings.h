#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "net/http.h"

namespace howdah::s3 {

enum class Login : std::uint8_t {
  keys,
  anonymous,
  /// The SDK's search: variables, profile files, web identity, container and instance roles.
  environment,
  instance_role,
};

struct Credentials {
  std::string access_key;
  std::string secret_key;
  std::string session_token;
};

struct Settings {
  std::string bucket;
  /// With its scheme. Empty for Amazon's own.
  std::string endpoint;
  /// If empty, that of the AWS profile, or the one that the server names.
  std::string region;
  bool path_style = false;
  bool use_environment = true;

  Login login = Login::environment;
  /// For `Login::keys`.
  Credentials keys;

  net::HttpOptions http;

  /// Uploads carry an MD5, which every server checks, and not the much cheaper CRC32C.
  bool md5 = false;
  /// Alibaba's OSS has a header of its own against overwriting, and no write on a version.
  bool oss = false;
  /// Whether a server must show that it honours a write's condition; see conditions.h.
  bool checks_conditions = true;
  /// What each new object is sent with, such as how to encrypt it.
  std::map<std::string, std::string> object_headers;
};

}  // namespace howdah::s3
