#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "hadoop/kms/encryption.h"
#include "hadoop/kms/kms_server.h"

namespace howdah::hadoop {

/// The calls to a Hadoop KMS. A server that is down or failing is left for the next; a refusal is
/// final. No error holds a key or a token. Thread-safe; not for use after `fork`.
class KmsClient {
 public:
  /// Loads the HTTP module, and contacts no server.
  KmsClient(KeyProvider provider, KmsSettings settings);

  [[nodiscard]] const KeyProvider& provider() const { return provider_; }
  [[nodiscard]] bool uses_token() const { return token_.has_value(); }

  /// The file's own key.
  std::string decrypt_key(const Encryption& encryption);

  /// Throws unless `provider().servers[server]` answers and accepts this identity. It changes
  /// nothing, and needs no right to any key.
  void probe(std::size_t server);

  Token get_token(const std::string& renewer);
  /// Gives the new time of expiry.
  Timestamp renew_token(const Token& token);
  void cancel_token(const Token& token);

 private:
  Message call(const net::HttpRequest& request, const std::optional<Token>& token);

  const KeyProvider provider_;
  const KmsSettings settings_;
  const std::optional<Token> token_;
  const std::unique_ptr<net::HttpClient> http_;
  std::deque<KmsServer> servers_;
  /// The one that answered last. It starts anywhere, so that clients spread over the servers.
  std::atomic<std::size_t> current_;
};

}  // namespace howdah::hadoop
