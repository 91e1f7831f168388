#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "store/s3/s3_module.h"

namespace howdah::s3 {

/// Names are in lower case for headers. Neither names nor values are encoded.
using Fields = std::map<std::string, std::string>;

struct Request {
  std::string_view method = "GET";
  /// Empty for the bucket itself.
  std::string_view key;
  Fields query;
  Fields headers;
  std::string_view body;
};

/// Makes the HTTP requests for one address, with AWS's Signature Version 4. Thread-safe.
class Signer {
 public:
  explicit Signer(Address address);

  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] const std::string& host() const { return host_; }

  /// Without the body. Empty `credentials` leave it unsigned.
  net::HttpRequest sign(Request request, const Credentials& credentials);

 private:
  std::string key_for(const std::string& scope, const std::string& secret);

  Address address_;
  std::string host_;
  /// Where the path starts in the address.
  std::size_t path_start_ = 0;
  std::mutex mutex_;
  /// The last signing key, and what it was derived from.
  std::string key_;
  std::string key_scope_;
  std::string key_secret_;
};

}  // namespace howdah::s3
