// A file in an encryption zone is stored as its bytes XORed with one AES/CTR key stream. So
// offsets and lengths are the same on both sides, and blocks and erasure coding lie beneath.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "hadoop/auth/crypto.h"
#include "hadoop/client/content_writer.h"
#include "hadoop/kms/encryption.h"

namespace howdah::hadoop {

/// The decrypted key of one file.
class FileKey {
 public:
  /// Throws unless the key and IV suit AES.
  FileKey(std::string key, std::string iv);

  /// A cipher placed at this offset of the file.
  [[nodiscard]] Cipher cipher_at(std::uint64_t offset) const;

 private:
  std::string key_;
  std::string iv_;
};

/// Gives `sink` the bytes, in pieces, as `cipher` turns them.
void pass_through(Cipher& cipher, std::string_view bytes,
                  const std::function<void(std::string_view)>& sink);

/// A writer that encrypts for `stored`.
std::unique_ptr<ContentWriter> encrypting(std::unique_ptr<ContentWriter> stored, Cipher cipher);

}  // namespace howdah::hadoop
