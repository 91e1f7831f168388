// The hashes and ciphers of Hadoop's and S3's protocols. OpenSSL is loaded at the first use of one.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct evp_cipher_ctx_st;

namespace howdah::hadoop {

std::string md5(std::string_view bytes);
std::string hmac_md5(std::string_view key, std::string_view bytes);
std::string sha256(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view bytes);
/// In a time that does not depend on where they differ.
bool same_secret(std::string_view left, std::string_view right);

/// A cipher whose state runs on from call to call.
class Cipher {
 public:
  enum class Direction : std::uint8_t { decrypt, encrypt };

  /// AES in counter mode, placed at byte `offset` of its key stream. It serves both directions.
  static Cipher aes_ctr(std::string_view key, std::string_view iv, std::uint64_t offset = 0);
  /// Two-key triple DES in CBC mode, without padding: it takes whole blocks of 8 bytes.
  static Cipher triple_des(std::string_view key, std::string_view iv, Direction direction);

  /// Writes `input.size()` bytes to `output`, which may be `input.data()`.
  void apply(std::string_view input, char* output);

 private:
  Cipher(const char* name, std::string_view key, std::string_view iv, Direction direction);

  std::unique_ptr<evp_cipher_ctx_st, void (*)(evp_cipher_ctx_st*)> context_;
};

}  // namespace howdah::hadoop
