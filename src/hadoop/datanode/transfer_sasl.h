#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hadoop/auth/sasl.h"
#include "hadoop/block.h"
#include "howdah/entry.h"
#include "net/stream.h"

namespace howdah::hadoop {

/// What the NameNode of a cluster with dfs.encrypt.data.transfer hands out.
struct TransferKey {
  std::int32_t id = 0;
  std::string pool;
  std::string nonce;
  std::string secret;
  Timestamp expires;
};

/// What was agreed with a DataNode.
struct TransferAgreement {
  Protection protection = Protection::authentication;
  /// Privacy by AES, and not by SASL's own slow cipher.
  bool aes = false;
};

// Each runs the handshake on a new connection, and seals it if that was agreed. A token or key
// that the DataNode does not accept is `permission_denied`.

TransferAgreement authenticate_transfer(net::Stream& stream, const Token& block_token,
                                        const std::vector<Protection>& accepted, bool offer_aes);
TransferAgreement authenticate_transfer(net::Stream& stream, const TransferKey& key,
                                        bool offer_aes);

}  // namespace howdah::hadoop
