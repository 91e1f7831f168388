#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "net/seal.h"

namespace howdah::hadoop {

/// What is done to the bytes after the handshake. The values are GSSAPI's bits.
enum class Protection : std::uint8_t { authentication = 1, integrity = 2, privacy = 4 };

/// As Hadoop's settings spell it.
std::string_view protection_name(Protection protection);

/// The first of `accepted` that the server offers, given as a sum of bits. Else an
/// `authentication` error that names both sides.
Protection choose_protection(std::span<const Protection> accepted, unsigned offered);

/// The client's side of one SASL exchange, and of the protection that it agrees on.
class SaslMechanism {
 public:
  virtual ~SaslMechanism() = default;

  /// The answer to the server's next token. Failures are `authentication` errors.
  virtual std::string respond(std::string_view challenge) = 0;
  /// True once the server has proved who it is.
  [[nodiscard]] virtual bool is_complete() const = 0;
  [[nodiscard]] virtual Protection protection() const = 0;

  /// Tokens are numbered: they must be sent in the order wrapped, and unwrapped as they came.
  virtual std::string wrap(std::string_view plain) = 0;
  virtual std::string unwrap(std::string_view token) = 0;
};

/// A stream as wrapped tokens, each in a frame behind a u32 length.
class SaslSeal : public net::Seal {
 public:
  /// Servers wrap a whole reply as one token, whatever buffer size was agreed.
  SaslSeal(std::unique_ptr<SaslMechanism> mechanism, std::size_t max_frame_size)
      : mechanism_(std::move(mechanism)), max_frame_size_(max_frame_size) {}

  void seal(std::string_view plain, std::string& wire) final;
  Opened open(std::span<char> wire) final;

 protected:
  // By default a frame holds the bare token.
  virtual std::string to_frame(std::string token) const { return token; }
  [[nodiscard]] virtual std::string from_frame(std::string_view frame) const {
    return std::string(frame);
  }

 private:
  std::unique_ptr<SaslMechanism> mechanism_;
  std::size_t max_frame_size_;
};

}  // namespace howdah::hadoop
