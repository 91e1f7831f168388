#include "hadoop/auth/crypto.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <array>

#include "base/error.h"
#include "base/shared_library.h"

namespace howdah::hadoop {
namespace {

constexpr std::size_t md5_size = 16;
constexpr std::size_t sha256_size = 32;
constexpr std::size_t aes_block = 16;

struct OpenSsl {
  SharedLibrary library{"libcrypto.so.3"};
  HOWDAH_IMPORT(CRYPTO_memcmp);
  HOWDAH_IMPORT(EVP_CIPHER_CTX_free);
  HOWDAH_IMPORT(EVP_CIPHER_CTX_new);
  HOWDAH_IMPORT(EVP_CIPHER_CTX_set_padding);
  HOWDAH_IMPORT(EVP_CIPHER_fetch);
  HOWDAH_IMPORT(EVP_CIPHER_free);
  HOWDAH_IMPORT(EVP_CipherInit_ex2);
  HOWDAH_IMPORT(EVP_CipherUpdate);
  HOWDAH_IMPORT(EVP_Q_digest);
  HOWDAH_IMPORT(EVP_Q_mac);
};

const OpenSsl& openssl() {
  static const OpenSsl functions;
  return functions;
}

const unsigned char* input_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

unsigned char* output_of(char* bytes) { return reinterpret_cast<unsigned char*>(bytes); }

void require(bool worked, std::string_view algorithm) {
  if (worked) return;
  fail(ErrorCode::unsupported, "OpenSSL refuses {}, which the server needs; is it in FIPS mode?",
       algorithm);
}

std::string digest_of(const char* algorithm, std::size_t size, std::string_view bytes) {
  std::string digest(size, '\0');
  require(openssl().EVP_Q_digest(nullptr, algorithm, nullptr, bytes.data(), bytes.size(),
                                 output_of(digest.data()), nullptr) == 1,
          algorithm);
  return digest;
}

std::string hmac_of(const char* algorithm, std::size_t size, std::string_view key,
                    std::string_view bytes) {
  std::string mac(size, '\0');
  require(openssl().EVP_Q_mac(nullptr, "HMAC", nullptr, algorithm, nullptr, key.data(), key.size(),
                              input_of(bytes), bytes.size(), output_of(mac.data()), mac.size(),
                              nullptr) != nullptr,
          algorithm);
  return mac;
}

}  // namespace

std::string md5(std::string_view bytes) { return digest_of("MD5", md5_size, bytes); }

std::string hmac_md5(std::string_view key, std::string_view bytes) {
  return hmac_of("MD5", md5_size, key, bytes);
}

std::string sha256(std::string_view bytes) { return digest_of("SHA256", sha256_size, bytes); }

std::string hmac_sha256(std::string_view key, std::string_view bytes) {
  return hmac_of("SHA256", sha256_size, key, bytes);
}

bool same_secret(std::string_view left, std::string_view right) {
  return left.size() == right.size() &&
         openssl().CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

Cipher::Cipher(const char* name, std::string_view key, std::string_view iv, Direction direction)
    : context_(openssl().EVP_CIPHER_CTX_new(), openssl().EVP_CIPHER_CTX_free) {
  const std::unique_ptr<EVP_CIPHER, void (*)(EVP_CIPHER*)> cipher(
      openssl().EVP_CIPHER_fetch(nullptr, name, nullptr), openssl().EVP_CIPHER_free);
  require(
      context_ && cipher &&
          openssl().EVP_CipherInit_ex2(context_.get(), cipher.get(), input_of(key), input_of(iv),
                                       std::to_underlying(direction), nullptr) == 1 &&
          openssl().EVP_CIPHER_CTX_set_padding(context_.get(), 0) == 1,
      name);
}

Cipher Cipher::aes_ctr(std::string_view key, std::string_view iv, std::uint64_t offset) {
  if (iv.size() != aes_block || (key.size() != 16 && key.size() != 24 && key.size() != 32)) {
    fail(ErrorCode::protocol, "the server sent an AES key of {} bytes with an IV of {}", key.size(),
         iv.size());
  }
  // The counter is the IV plus the block's number, with the carry running through all 128 bits.
  std::string counter(iv);
  std::uint64_t carry = offset / aes_block;
  for (auto byte = counter.rbegin(); byte != counter.rend(); ++byte, carry >>= 8U) {
    carry += static_cast<unsigned char>(*byte);
    *byte = static_cast<char>(carry);
  }
  Cipher cipher(fmt::format("AES-{}-CTR", key.size() * 8).c_str(), key, counter,
                Direction::encrypt);
  std::array<char, aes_block> skipped{};
  cipher.apply({skipped.data(), offset % aes_block}, skipped.data());
  return cipher;
}

Cipher Cipher::triple_des(std::string_view key, std::string_view iv, Direction direction) {
  return {"DES-EDE-CBC", key, iv, direction};
}

void Cipher::apply(std::string_view input, char* output) {
  constexpr std::size_t largest_step = std::size_t{1} << 30U;  // OpenSSL counts in int.
  for (std::size_t at = 0; at < input.size(); at += largest_step) {
    const std::string_view part = input.substr(at, largest_step);
    int written = 0;
    require(openssl().EVP_CipherUpdate(context_.get(), output_of(output + at), &written,
                                       input_of(part), static_cast<int>(part.size())) == 1 &&
                std::cmp_equal(written, part.size()),
            "a cipher operation");
  }
}

}  // namespace howdah::hadoop
