// After the handshake, a message with number n (from 0 in each direction) becomes:
//
//   integrity  message | mac | u16 1 | u32 n        mac = first 10 bytes of HMAC-MD5(n | message)
//   privacy    encrypted(message | padding | mac) | u16 1 | u32 n
#include "hadoop/auth/digest_md5.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "hadoop/auth/crypto.h"
#include "hadoop/wire/framing.h"

namespace howdah::hadoop {
namespace {

constexpr std::size_t mac_size = 10;
constexpr std::size_t trailer_size = 6;
constexpr std::size_t des_block = 8;

constexpr std::array<std::pair<Protection, std::string_view>, 3> qop_names{
    {{Protection::authentication, "auth"},
     {Protection::integrity, "auth-int"},
     {Protection::privacy, "auth-conf"}}};

std::string hex(std::string_view bytes) {
  std::string digits;
  for (const char byte : bytes) digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return digits;
}

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return result + '"';
}

/// Reads key=value and key="value", separated by commas. The first of a repeated key counts.
std::map<std::string, std::string> parse_directives(std::string_view text) {
  std::map<std::string, std::string> directives;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t equals = text.find('=', at);
    if (equals == std::string_view::npos) break;
    std::string key = to_lower(trim(text.substr(at, equals - at)));
    std::string value;
    bool quoted = false;
    for (at = equals + 1; at < text.size() && (quoted || text[at] != ','); ++at) {
      if (text[at] == '"') {
        quoted = !quoted;
        continue;
      }
      if (quoted && text[at] == '\\' && at + 1 < text.size()) ++at;
      value += text[at];
    }
    directives.emplace(std::move(key), std::move(value));
  }
  return directives;
}

bool lists(std::string_view list, std::string_view item) {
  return std::ranges::contains(split(list, ','), item, trim);
}

/// Spreads each 7 bytes over 8, as DES wants its keys; the lowest bit of each is unused.
std::string des_keys(std::string_view material) {
  std::string keys;
  for (const std::string_view seven : {material.substr(0, 7), material.substr(7, 7)}) {
    std::uint64_t bits = 0;
    for (const char byte : seven) bits = (bits << 8U) | static_cast<unsigned char>(byte);
    for (int shift = 49; shift >= 0; shift -= 7) keys += static_cast<char>((bits >> shift) << 1U);
  }
  return keys;
}

/// The keys and the count of one direction.
class Direction {
 public:
  Direction(const std::string& secret, std::string_view name, Protection protection,
            Cipher::Direction cipher_direction)
      : signing_key_(md5(
            fmt::format("{}Digest session key to {} signing key magic constant", secret, name))) {
    if (protection != Protection::privacy) return;
    const std::string key =
        md5(fmt::format("{}Digest H(A1) to {} sealing key magic constant", secret, name));
    cipher_ = Cipher::triple_des(des_keys(key), key.substr(des_block), cipher_direction);
  }

  std::string wrap(std::string_view plain) {
    std::string token(plain);
    if (cipher_) {
      const std::size_t padding = des_block - ((plain.size() + mac_size) % des_block);
      token.append(padding, static_cast<char>(padding));
    }
    token += mac_of(plain);
    if (cipher_) cipher_->apply(token, token.data());
    return token + next_trailer();
  }

  std::string unwrap(std::string_view token) {
    require_intact(token.size() >= mac_size + trailer_size);
    std::string body(token.substr(0, token.size() - trailer_size));
    std::size_t length = body.size() - mac_size;
    if (cipher_) {
      require_intact(body.size() % des_block == 0);
      cipher_->apply(body, body.data());
      length -= std::min<std::size_t>(static_cast<unsigned char>(body[length - 1]), length);
    }
    const std::string_view all = body;
    require_intact(same_secret(mac_of(all.substr(0, length)), all.substr(all.size() - mac_size)));
    require_intact(token.ends_with(next_trailer()));
    body.resize(length);
    return body;
  }

 private:
  static void require_intact(bool intact) {
    if (!intact) fail(ErrorCode::protocol, "a protected message was altered on its way");
  }

  [[nodiscard]] std::string mac_of(std::string_view plain) const {
    std::string numbered;
    append_big_endian(numbered, count_);
    return hmac_md5(signing_key_, numbered.append(plain)).substr(0, mac_size);
  }

  std::string next_trailer() {
    std::string trailer;
    append_big_endian(trailer, std::uint16_t{1});
    append_big_endian(trailer, count_++);
    return trailer;
  }

  std::string signing_key_;
  std::optional<Cipher> cipher_;
  std::uint32_t count_ = 0;
};

class DigestMd5 final : public SaslMechanism {
 public:
  explicit DigestMd5(DigestLogin login) : login_(std::move(login)) {
    if (login_.nonce.empty()) login_.nonce = encode_base64(random_bytes(24));
  }

  std::string respond(std::string_view challenge) override {
    auto directives = parse_directives(challenge);
    if (secret_.empty()) return answer(directives);
    if (!same_secret(directives["rspauth"], proof(""))) {
      fail(ErrorCode::authentication, "the server could not prove that it knows the token");
    }
    sending_.emplace(secret_, "client-to-server", protection_, Cipher::Direction::encrypt);
    receiving_.emplace(secret_, "server-to-client", protection_, Cipher::Direction::decrypt);
    return {};
  }

  [[nodiscard]] bool is_complete() const override { return receiving_.has_value(); }
  [[nodiscard]] Protection protection() const override { return protection_; }
  std::string wrap(std::string_view plain) override { return sending_->wrap(plain); }
  std::string unwrap(std::string_view token) override { return receiving_->unwrap(token); }

 private:
  std::string answer(std::map<std::string, std::string>& directives) {
    server_nonce_ = directives["nonce"];
    if (server_nonce_.empty()) fail(ErrorCode::protocol, "the server's challenge has no nonce");
    directives.try_emplace("qop", "auth");
    unsigned offered = 0;
    for (const auto& [level, name] : qop_names) {
      if (lists(directives["qop"], name)) offered |= std::to_underlying(level);
    }
    protection_ = choose_protection(login_.accepted, offered);
    const bool is_private = protection_ == Protection::privacy;
    if (is_private && !lists(directives["cipher"], "3des")) {
      fail(ErrorCode::unsupported, "the server offers the ciphers {}, and howdah has only 3des",
           directives["cipher"]);
    }
    const std::string& realm = directives["realm"];
    secret_ = md5(fmt::format("{}:{}:{}",
                              md5(fmt::format("{}:{}:{}", login_.user, realm, login_.password)),
                              server_nonce_, login_.nonce));
    return fmt::format(
        "charset=utf-8,username={},realm={},nonce={},nc=00000001,cnonce={},digest-uri={},"
        "response={},qop={}{}",
        in_quotes(login_.user), in_quotes(realm), in_quotes(server_nonce_), in_quotes(login_.nonce),
        in_quotes(login_.uri), proof("AUTHENTICATE"), qop(), is_private ? ",cipher=\"3des\"" : "");
  }

  [[nodiscard]] std::string_view qop() const {
    return std::ranges::find(qop_names, protection_, [](const auto& pair) { return pair.first; })
        ->second;
  }

  /// The client's proof and the server's differ only in `verb`.
  [[nodiscard]] std::string proof(std::string_view verb) const {
    std::string subject = fmt::format("{}:{}", verb, login_.uri);
    if (protection_ != Protection::authentication) subject += ":" + std::string(32, '0');
    return hex(md5(fmt::format("{}:{}:00000001:{}:{}:{}", hex(secret_), server_nonce_, login_.nonce,
                               qop(), hex(md5(subject)))));
  }

  DigestLogin login_;
  std::string server_nonce_;
  /// H(A1), from which every key is made.
  std::string secret_;
  Protection protection_ = Protection::authentication;
  std::optional<Direction> sending_;
  std::optional<Direction> receiving_;
};

}  // namespace

std::unique_ptr<SaslMechanism> make_digest_md5(DigestLogin login) {
  return std::make_unique<DigestMd5>(std::move(login));
}

}  // namespace howdah::hadoop
