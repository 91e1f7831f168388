#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/cancel.h"
#include "hadoop/client/file_key.h"

namespace howdah::hadoop {

class KmsClient;
class Session;

/// A cluster's encryption zones, and the KMS that holds their keys. Thread-safe.
class Zones {
 public:
  explicit Zones(Session& session);
  ~Zones();
  Zones(const Zones&) = delete;
  Zones& operator=(const Zones&) = delete;

  /// From the token file, else the NameNode, else the configuration. Empty if there is none.
  const std::string& provider_uri();
  /// Throws if there is no provider, or it is not a KMS.
  KmsClient& kms();

  /// Asks the KMS. A cipher that howdah lacks is `unsupported`.
  FileKey unlock(const Encryption& encryption);

  /// The root of the zone that `directory` is in, or would be in; none outside zones. Answers are
  /// kept for a short while, and a cluster without a key provider is not asked.
  std::optional<std::string> root_of(const std::string& directory);

 private:
  Session& session_;
  std::mutex mutex_;
  std::unique_ptr<KmsClient> kms_;
  std::unordered_map<std::string, std::optional<std::string>> roots_;
  Deadline roots_expire_;
};

}  // namespace howdah::hadoop
