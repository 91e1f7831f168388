// A token file is "HDTS", a version byte, and then:
//
//   0  vint count, (Text alias, token)... | vint count, (Text alias, Text secret)...
//      token = Text identifier | Text password | Text kind | Text service
//   1  TokenFile behind a varint length
#include "hadoop/auth/credentials.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/descriptor.h"
#include "base/environment.h"
#include "base/text.h"
#include "hadoop/wire/blocks.h"
#include "hadoop/wire/framing.h"
#include "hadoop/wire/writable.h"
#include "net/url.h"
#include "security.upb.h"

namespace howdah::hadoop {
namespace {

constexpr std::string_view magic = "HDTS";
constexpr std::size_t max_file_size = std::size_t{16} << 20U;

Token take_token(std::string_view& bytes) {
  Token token;
  for (auto* field : {&token.identifier, &token.password, &token.kind, &token.service}) {
    *field = take_text(bytes);
  }
  return token;
}

void append_token(std::string& out, const Token& token) {
  for (const auto* field : {&token.identifier, &token.password, &token.kind, &token.service}) {
    append_text(out, *field);
  }
}

void parse_writable(std::string_view bytes, Credentials& into) {
  for (auto count = take_vint(bytes); count > 0; --count) {
    const std::string alias(take_text(bytes));
    into.tokens[alias] = take_token(bytes);
  }
  for (auto count = take_vint(bytes); count > 0; --count) {
    const std::string alias(take_text(bytes));
    into.secrets[alias] = take_text(bytes);
  }
}

void parse_protobuf(std::string_view bytes, Credentials& into) {
  const auto message = take_delimited(bytes, max_file_size);
  if (!message) fail(ErrorCode::corrupt, "it is cut short");
  const Arena arena;
  const auto* file = arena.parse(wire_TokenFile_parse_ex, *message);
  for (const auto* item : items(wire_TokenFile_tokens, file)) {
    if (const auto* token = wire_TokenFile_Item_token(item)) {
      into.tokens[copy(wire_TokenFile_Item_alias(item))] = from_wire(token);
    }
  }
  for (const auto* item : items(wire_TokenFile_secrets, file)) {
    into.secrets[copy(wire_TokenFile_Item_alias(item))] = copy(wire_TokenFile_Item_secret(item));
  }
}

void append_writable(std::string& out, const Credentials& credentials) {
  append_vint(out, std::ssize(credentials.tokens));
  for (const auto& [alias, token] : credentials.tokens) {
    append_text(out, alias);
    append_token(out, token);
  }
  append_vint(out, std::ssize(credentials.secrets));
  for (const auto& [alias, secret] : credentials.secrets) {
    append_text(out, alias);
    append_text(out, secret);
  }
}

void append_protobuf(std::string& out, const Credentials& credentials) {
  const Arena arena;
  auto* file = wire_TokenFile_new(arena);
  for (const auto& [alias, token] : credentials.tokens) {
    auto* item = wire_TokenFile_add_tokens(file, arena);
    wire_TokenFile_Item_set_alias(item, to_wire(alias));
    fill(wire_TokenFile_Item_mutable_token(item, arena), token);
  }
  for (const auto& [alias, secret] : credentials.secrets) {
    auto* item = wire_TokenFile_add_secrets(file, arena);
    wire_TokenFile_Item_set_alias(item, to_wire(alias));
    wire_TokenFile_Item_set_secret(item, to_wire(secret));
  }
  append_delimited(out, arena.serialize(wire_TokenFile_serialize, file));
}

void add_encoded_token(std::string text, Credentials& into) {
  const auto token = decode_token(std::move(text));
  if (!token) fail(ErrorCode::configuration, "HADOOP_TOKEN or hadoop.tokens holds no valid token");
  into.tokens[token->service] = *token;
}

std::vector<std::string> listed(const Configuration& configuration, std::string_view key,
                                const std::string& variable) {
  std::vector<std::string> all = configuration.get_list(key);
  const std::string text = environment_variable(variable).value_or("");
  for (const std::string_view item : split(text, ',')) {
    if (!trim(item).empty()) all.emplace_back(trim(item));
  }
  return all;
}

}  // namespace

const Token* Credentials::find(std::string_view kind, std::string_view service) const {
  for (const auto& [alias, token] : tokens) {
    if (token.kind == kind && token.service == service) return &token;
  }
  return nullptr;
}

void parse_token_file(std::string_view bytes, Credentials& into) {
  if (!bytes.starts_with(magic) || bytes.size() == magic.size()) {
    fail(ErrorCode::corrupt, "it does not start as one does");
  }
  const std::string_view body = bytes.substr(magic.size() + 1);
  switch (static_cast<TokenFileFormat>(bytes[magic.size()])) {
    case TokenFileFormat::writable:
      return parse_writable(body, into);
    case TokenFileFormat::protobuf:
      return parse_protobuf(body, into);
  }
  fail(ErrorCode::unsupported, "its format is newer than howdah");
}

std::string format_token_file(const Credentials& credentials, TokenFileFormat format) {
  std::string bytes(magic);
  bytes += static_cast<char>(format);
  (format == TokenFileFormat::writable ? append_writable : append_protobuf)(bytes, credentials);
  return bytes;
}

TokenFileFormat read_token_file(const std::string& path, Credentials& into) {
  const auto parsed = attempt([&] {
    const std::string bytes = read_whole_file(path, max_file_size);
    parse_token_file(bytes, into);
    return static_cast<TokenFileFormat>(bytes[magic.size()]);
  });
  if (parsed) return *parsed;
  fail(ErrorCode::configuration, "{} is not a readable Hadoop token file ({})", path,
       parsed.error().message());
}

Credentials inherited_credentials(const Configuration& configuration, bool with_variables) {
  const auto sources = [&](const char* key, const char* variable) {
    return with_variables ? listed(configuration, key, variable) : configuration.get_list(key);
  };
  Credentials credentials;
  for (const auto& path : sources("hadoop.token.files", "HADOOP_TOKEN_FILE_LOCATION")) {
    read_token_file(path, credentials);
    credentials.sources.push_back(path);
  }
  for (auto& text : sources("hadoop.tokens", "HADOOP_TOKEN")) {
    add_encoded_token(std::move(text), credentials);
    credentials.sources.emplace_back("HADOOP_TOKEN or hadoop.tokens");
  }
  return credentials;
}

std::string encode_token(const Token& token) {
  std::string bytes;
  append_token(bytes, token);
  return net::encode_base64_url(bytes);
}

std::optional<Token> decode_token(std::string text) {
  const std::string bytes = net::decode_base64_url(std::move(text)).value_or("");
  std::string_view rest = bytes;
  auto token = attempt([&] { return take_token(rest); });
  return token ? std::optional(*std::move(token)) : std::nullopt;
}

DelegationIdentity identity_of(const Token& token) {
  std::string_view bytes = token.identifier;
  if (take_vint(bytes) != 0) fail(ErrorCode::unsupported, "the token's version is unknown");
  DelegationIdentity identity;
  for (auto* name : {&identity.owner, &identity.renewer, &identity.real_user})
    *name = take_text(bytes);
  for (auto* time : {&identity.issued, &identity.latest})
    *time = Timestamp(Duration(take_vint(bytes)));
  identity.number = take_vint(bytes);
  return identity;
}

}  // namespace howdah::hadoop
