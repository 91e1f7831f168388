// The SASL handshakes with a NameNode and a DataNode, and the protected bytes that follow. GSSAPI's
// tokens are MIT's to parse, so the mechanism is DIGEST-MD5.
#include "base/hex.h"
#include "base/random.h"
#include "base/text.h"
#include "fuzz/fuzzer.h"
#include "fuzz/stand_ins.h"
#include "fuzz/wire_seeds.h"
#include "hadoop/auth/crypto.h"
#include "hadoop/datanode/transfer_sasl.h"
#include "hadoop/rpc/handshake.h"

namespace howdah::fuzz {
namespace {

using namespace hadoop;

const Token token{.identifier = "who", .password = "secret"};
constexpr std::string_view first_words = "what the server ";
constexpr std::string_view last_words = "really sent";
constexpr std::string_view challenge =
    R"(realm="0",nonce="n\"1",qop="auth,auth-int,auth-conf",charset=utf-8,cipher="3des,rc4")";

/// Whether only the server can have made the bytes that follow.
using Handshake = bool (*)(net::Stream&, Protection);

bool greet_namenode(net::Stream& stream, Protection level) {
  const RpcSecurity security{.accepted = {level}, .token = token};
  return authenticate(stream, "server", {}, security, 1U << 20U).protection !=
         Protection::authentication;
}

bool greet_datanode(net::Stream& stream, Protection level) {
  const TransferAgreement agreed = authenticate_transfer(stream, token, {level}, true);
  return agreed.protection != Protection::authentication && !agreed.aes;
}

bool check(Input input) {
  using enum Protection;
  const auto greet = input.pick<Handshake>({greet_namenode, greet_datanode});
  const Protection level = input.pick({authentication, integrity, privacy});
  const std::size_t step = input.step();
  // A real server sends nothing protected until the handshake is over; this one mostly seems to.
  const ScriptedServer server(input.rest(), step % 8 == 0 ? step : 1);
  net::Stream stream = ScriptedServer::connect();
  bool is_signed = false;
  std::string heard;
  try {
    is_signed = greet(stream, level);
    ScriptedServer::set_step(step);
    while (true) heard += stream.take(1);
  } catch (const Error&) {
    // The server may name any exception, so any code is right.
  }
  const std::string sent = std::string(first_words).append(last_words);
  require(!is_signed || sent.starts_with(heard), "nothing forged passes the protection");
  return heard == sent;
}

/// The server's side of RFC 2831, for the challenge above.
class Server {
 public:
  Server(std::string_view uri, Protection level) : level_(level) {
    const std::string nonces = "n\"1:" + encode_base64(random_bytes(24));
    const std::string user =
        encode_base64(token.identifier) + ":0:" + encode_base64(token.password);
    secret_ = md5(md5(user) + ":" + nonces);
    const bool is_plain = level == Protection::authentication;
    const std::string subject =
        fmt::format(":{}{}", uri, is_plain ? "" : ":" + std::string(32, '0'));
    const char* qop = is_plain ? "auth" : level == Protection::privacy ? "auth-conf" : "auth-int";
    proof =
        "rspauth=" + encode_hex(md5(fmt::format("{}:n\"1:00000001:{}:{}:{}", encode_hex(secret_),
                                                nonces.substr(4), qop, encode_hex(md5(subject)))));
  }

  std::string wrap(std::string_view plain) {
    std::string number;
    append_big_endian(number, count_++);
    const std::string mac = hmac_md5(key("session key", "signing"), number + std::string(plain));
    const std::size_t padding = level_ == Protection::privacy ? 8 - ((plain.size() + 10) % 8) : 0;
    std::string body(plain);
    body.append(padding, static_cast<char>(padding)).append(mac, 0, 10);
    if (padding > 0) cipher().apply(body, body.data());
    return body + '\0' + '\1' + number;
  }

  std::string proof;

 private:
  [[nodiscard]] std::string key(std::string_view source, std::string_view use) const {
    return md5(
        fmt::format("{}Digest {} to server-to-client {} key magic constant", secret_, source, use));
  }

  Cipher& cipher() {
    if (cipher_) return *cipher_;
    const std::string material = key("H(A1)", "sealing");
    std::string keys(16, '\0');
    for (unsigned bit = 0; bit < 112; ++bit) {
      const unsigned is_set = (static_cast<unsigned char>(material[bit / 8]) >> (7 - bit % 8)) & 1U;
      keys[bit / 7] = static_cast<char>(keys[bit / 7] | (is_set << (7 - bit % 7)));
    }
    return cipher_.emplace(
        Cipher::triple_des(keys, material.substr(8), Cipher::Direction::encrypt));
  }

  Protection level_;
  std::string secret_;
  std::uint32_t count_ = 0;
  std::optional<Cipher> cipher_;
};

std::string sasl_reply(std::uint32_t step, const std::string& more) {
  return rpc_reply(-33, number_field(2, step) + more);
}

std::string namenode_script(Protection level) {
  Server server("hdfs/0", level);
  const std::string offer = text_field(1, "TOKEN") + text_field(2, "DIGEST-MD5") +
                            text_field(3, "hdfs") + text_field(4, "0") + text_field(5, challenge);
  std::string script =
      sasl_reply(1, text_field(4, offer)) + sasl_reply(0, text_field(3, server.proof));
  for (const std::string_view words : {first_words, last_words}) {
    script += level == Protection::authentication
                  ? std::string(words)
                  : sasl_reply(5, text_field(3, server.wrap(words)));
  }
  return script;
}

std::string datanode_script(Protection level, bool with_aes) {
  Server server("hdfs/0", level);
  const std::string key(16, 'k');
  std::string last = number_field(1, 0) + text_field(2, server.proof);
  if (with_aes) {
    std::string cipher = number_field(1, 2) + text_field(2, server.wrap(key)) + text_field(3, key);
    cipher += text_field(4, server.wrap(key)) + text_field(5, key);
    last += text_field(4, cipher);
  }
  std::string script = delimited(number_field(1, 0) + text_field(2, challenge)) + delimited(last);
  Cipher aes = Cipher::aes_ctr(key, key);
  for (const std::string_view words : {first_words, last_words}) {
    std::string bytes(words);
    if (with_aes) aes.apply(bytes, bytes.data());
    script += with_aes || level == Protection::authentication ? bytes : framed(server.wrap(words));
  }
  return script;
}

std::vector<std::string> seeds() {
  using enum Protection;
  std::vector<std::string> all{choices({1, 2, 0}) + datanode_script(privacy, true)};
  std::size_t choice = 0;
  for (const Protection level : {authentication, integrity, privacy}) {
    all.push_back(choices({0, choice, 0}) + namenode_script(level));
    all.push_back(choices({1, choice++, 0}) + datanode_script(level, false));
  }
  return all;
}

const Registration registration({.name = "sasl", .seeds = seeds, .check = check});

}  // namespace
}  // namespace howdah::fuzz
