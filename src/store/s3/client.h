#pragma once

#include <memory>
#include <mutex>

#include "store/cloud/transport.h"
#include "store/s3/signer.h"

namespace howdah::s3 {

/// Signed requests to one bucket, wherever that turns out to be. Thread-safe.
class Client {
 public:
  /// Finds the credentials and the address, or throws.
  explicit Client(Settings settings);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// Whether the server is Amazon's own.
  bool is_at_amazon();

  /// Sends it once, and gives a success. Anything else throws cloud::Failed.
  cloud::Response send(Request request);

  /// Runs such calls, and gives what they return or throw as a value.
  template <class Work>
  static auto guarded(Work&& work) {
    return cloud::guarded({}, std::forward<Work>(work));
  }

 private:
  cloud::Response exchange(net::HttpRequest request, std::string_view body);
  Credentials credentials();
  std::shared_ptr<Signer> signer();
  /// After a refusal of what was signed for `used`. Whether the bucket is in another region.
  bool follow_region(std::string named, Signer& used, const Credentials& keys);
  /// Whether a new search finds other credentials than `refused`.
  bool renew(const Credentials& refused);

  Settings settings_;
  cloud::Transport transport_;
  std::mutex mutex_;
  /// Null if the settings have the keys, or none are needed.
  std::shared_ptr<CredentialSource> source_;
  std::shared_ptr<Signer> signer_;
};

}  // namespace howdah::s3
