// Token files in both formats, tokens as text, and what a delegation token says of itself.
#include "fuzz/fuzzer.h"
#include "hadoop/auth/credentials.h"
#include "hadoop/wire/writable.h"

namespace howdah::fuzz {
namespace {

using namespace hadoop;

constexpr auto formats = {TokenFileFormat::writable, TokenFileFormat::protobuf};

Credentials parsed(std::string_view bytes) {
  Credentials credentials;
  parse_token_file(bytes, credentials);
  return credentials;
}

bool same(const Token& left, const Token& right) {
  return left.identifier == right.identifier && left.password == right.password &&
         left.kind == right.kind && left.service == right.service;
}

void check_token(const Token& token) {
  const std::optional<Token> again = decode_token(encode_token(token));
  require(again && same(*again, token), "a token survives as text");
  unless_refused({ErrorCode::corrupt, ErrorCode::unsupported}, [&] { return identity_of(token); });
}

bool check(Input input) {
  using enum ErrorCode;
  if (const std::optional<Token> token = decode_token(std::string(input.rest()))) {
    check_token(*token);
    return true;
  }
  const auto file =
      unless_refused({corrupt, unsupported, protocol}, [&] { return parsed(input.rest()); });
  if (!file) return false;
  for (const auto& [alias, token] : file->tokens) check_token(token);
  for (const TokenFileFormat format : formats) {
    const Credentials again = parsed(format_token_file(*file, format));
    const auto same_item = [](const auto& left, const auto& right) {
      return left.first == right.first && same(left.second, right.second);
    };
    require(
        again.secrets == file->secrets && std::ranges::equal(again.tokens, file->tokens, same_item),
        "a file survives in either format");
  }
  return true;
}

std::vector<std::string> seeds() {
  Token token{.password = "secret", .kind = std::string(hdfs_token_kind), .service = "ha-hdfs:ns"};
  append_vint(token.identifier, 0);
  for (const char* name : {"etl", "yarn", ""}) append_text(token.identifier, name);
  for (const std::int64_t number : {1'800'000'000'000, 1'800'604'800'000, -300L}) {
    append_vint(token.identifier, number);
  }
  const Credentials credentials{.tokens = {{"a", token}, {"b", {}}}, .secrets = {{"key", "value"}}};
  std::vector<std::string> all{encode_token(token)};
  for (const TokenFileFormat format : formats)
    all.push_back(format_token_file(credentials, format));
  return all;
}

const Registration registration({.name = "tokens", .seeds = seeds, .check = check});

}  // namespace
}  // namespace howdah::fuzz
