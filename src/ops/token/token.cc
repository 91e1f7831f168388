#include "howdah/token.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/file_lock.h"
#include "base/own_file.h"
#include "base/path.h"
#include "base/text.h"
#include "connection/connections.h"
#include "hadoop/auth/credentials.h"
#include "hadoop/kms/key_provider.h"
#include "store/local/local_store.h"
#include "store/staged_writer.h"
#include "store/webhdfs/tokens.h"

namespace howdah {
namespace {

using hadoop::Token;

/// A token file that is about to be replaced. That it cannot be shows before any server is asked.
class TokenFile {
 public:
  explicit TokenFile(const std::string& path) {
    writer_ = create_staged(*store_, normalize_path(std::filesystem::absolute(path).string()),
                            {.replace = true, .create = {.permissions = 0600}});
    lock_ = lock_file(path, std::chrono::minutes(1));
    std::error_code unknown;
    // An empty file is what mktemp leaves.
    if (std::filesystem::exists(path, unknown) && !std::filesystem::is_empty(path, unknown)) {
      format = hadoop::read_token_file(path, credentials);
    }
  }

  void commit() {
    writer_->write(hadoop::format_token_file(credentials, format));
    writer_->commit();
  }

  hadoop::Credentials credentials;
  TokenFileFormat format = TokenFileFormat::writable;

 private:
  std::shared_ptr<Store> store_ = make_local_store();
  std::unique_ptr<Writer> writer_;
  /// Held from the reading on, or the commit could drop a token that another command has added.
  Descriptor lock_;
};

void require_file(const std::string& path) {
  if (own_file(path).empty()) fail(ErrorCode::usage, "name the token file");
}

hadoop::Credentials read_tokens(const std::string& path) {
  require_file(path);
  hadoop::Credentials credentials;
  hadoop::read_token_file(path, credentials);
  return credentials;
}

TokenInfo describe(const Token& token) {
  TokenInfo info{.kind = token.kind, .service = token.service};
  // Other kinds have identifiers of their own design.
  if (!to_lower(token.kind).contains("delegation") && token.kind != hadoop::kms_token_kind)
    return info;
  if (const auto identity = attempt([&] { return hadoop::identity_of(token); })) {
    info.owner = identity->owner;
    info.renewer = identity->renewer;
    info.real_user = identity->real_user;
    info.sequence = identity->number;
    info.issued = identity->issued;
    info.renewable_until = identity->latest;
  }
  return info;
}

/// That of the file system that a token is for; empty for any other token.
std::string scheme_of(const Token& token) {
  if (token.kind == webhdfs::plain_token_kind) return "webhdfs";
  if (token.kind == webhdfs::tls_token_kind) return "swebhdfs";
  return token.kind == hadoop::hdfs_token_kind ? "hdfs" : "";
}

std::unique_ptr<TokenIssuer> issuer_at(const Client& client, const std::string& path) {
  const Location location = client.connections().resolve(path, Intent::read);
  std::unique_ptr<TokenIssuer> issuer = location.store->token_issuer();
  if (issuer) return issuer;
  fail(ErrorCode::usage, "{} has no delegation tokens; name a cluster with --conf or --cluster",
       location.url());
}

/// Finds whom to ask about a token.
class Issuers {
 public:
  Issuers(const Client& client, const std::vector<std::string>& clusters)
      : client_(client), are_given_(!clusters.empty()) {
    for (const std::string& path : clusters) issuers_.push_back(issuer_at(client, path));
  }

  /// Null if the token is none of our business.
  TokenIssuer* of(const Token& token) {
    // Such a token names its server, so any cluster's settings will do to reach it.
    if (!are_given_ && token.kind == hadoop::kms_token_kind) {
      if (issuers_.empty()) issuers_.push_back(issuer_at(client_, "/"));
      return issuers_.front().get();
    }
    for (const auto& issuer : issuers_) {
      if (issuer->recognises(token)) return issuer.get();
    }
    const std::string scheme = scheme_of(token);
    if (are_given_ || scheme.empty()) return nullptr;
    const std::string ha = "ha-" + scheme + ":";
    const std::string authority =
        token.service.substr(token.service.starts_with(ha) ? ha.size() : 0);
    std::unique_ptr<TokenIssuer> named = issuer_at(client_, scheme + "://" + authority + "/");
    if (!named->recognises(token)) {
      fail(ErrorCode::configuration,
           "the configuration has no such cluster; give its own with --conf");
    }
    return issuers_.emplace_back(std::move(named)).get();
  }

 private:
  const Client& client_;
  bool are_given_;
  std::vector<std::unique_ptr<TokenIssuer>> issuers_;
};

/// Calls `act(issuer, token, result)` for each token that has an issuer.
template <class Act>
void for_each_token(const Client& client, const TokenOptions& options,
                    const hadoop::Credentials& credentials, const OnToken& on_token, Act act) {
  if (!options.renewer.empty() || options.file_format) {
    fail(ErrorCode::usage, "--renewer and --file-format are only for getting tokens");
  }
  Issuers issuers(client, options.clusters);
  bool any_tried = false;
  for (const auto& [alias, token] : credentials.tokens) {
    TokenResult result{.token = describe(token)};
    const auto done = attempt([&] {
      if (TokenIssuer* issuer = issuers.of(token)) act(*issuer, token, result);
    });
    if (!done) {
      throw_if_cancelled();
      result.status = TokenStatus::failed;
      result.error = done.error().about("the token for " + token.service);
    }
    any_tried = any_tried || result.status != TokenStatus::skipped;
    on_token(result);
  }
  if (any_tried) return;
  fail(ErrorCode::bad_input, "{} holds no token of {}", options.file,
       options.clusters.empty() ? "HDFS" : "that cluster");
}

}  // namespace

void get_tokens(const Client& client, const TokenOptions& options, const OnToken& on_token) {
  require_file(options.file);
  TokenFile file(options.file);
  std::vector<Token> issued;
  std::map<std::string, std::string> connection_of;
  for (const std::string& path :
       options.clusters.empty() ? std::vector<std::string>{"/"} : options.clusters) {
    const std::unique_ptr<TokenIssuer> issuer = issuer_at(client, path);
    const auto is_its = [&](const Token& token) { return issuer->recognises(token); };
    const std::string connection = client.connections().source_of(path).connection;
    bool is_done = false;
    for (const Token& known : issued | std::views::filter(is_its)) {
      if (connection_of[known.service] != connection) {
        fail(ErrorCode::usage,
             "two of the clusters file their tokens as {}, and a file holds one of a name; get "
             "each into a file of its own",
             known.service);
      }
      // Clusters may share a KMS, so only a NameNode's token shows that this one has been asked.
      is_done = is_done || !scheme_of(known).empty();
    }
    if (is_done) continue;
    const auto tokens = attempt([&] { return issuer->issue(options.renewer); });
    const std::string url = client.connections().resolve(path, Intent::read).store->url("");
    if (!tokens) throw tokens.error().about(url);
    if (tokens->tokens.empty())
      fail(ErrorCode::unsupported, "{} is not secured, so it has no tokens", url);
    std::erase_if(file.credentials.tokens, [&](const auto& item) { return is_its(item.second); });
    std::erase_if(issued, is_its);
    for (const auto& [alias, token] : tokens->tokens) {
      file.credentials.tokens[alias] = token;
      issued.push_back(token);
      connection_of[token.service] = connection;
    }
    for (const auto& [alias, secret] : tokens->secrets) file.credentials.secrets[alias] = secret;
  }
  file.format = options.file_format.value_or(file.format);
  file.commit();
  for (const Token& token : issued) {
    on_token({.status = TokenStatus::issued, .token = describe(token)});
  }
}

void renew_tokens(const Client& client, const TokenOptions& options, const OnToken& on_token) {
  for_each_token(client, options, read_tokens(options.file), on_token,
                 [](TokenIssuer& issuer, const Token& token, TokenResult& result) {
                   result.token.expires = issuer.renew(token);
                   result.status = TokenStatus::renewed;
                 });
}

void cancel_tokens(const Client& client, const TokenOptions& options, const OnToken& on_token) {
  const hadoop::Credentials before = read_tokens(options.file);
  TokenFile file(options.file);
  const std::size_t count = file.credentials.tokens.size();
  for_each_token(client, options, before, on_token,
                 [&](TokenIssuer& issuer, const Token& token, TokenResult& result) {
                   issuer.cancel(token);
                   result.status = TokenStatus::cancelled;
                   std::erase_if(file.credentials.tokens, [&](const auto& item) {
                     return item.second.identifier == token.identifier;
                   });
                 });
  if (file.credentials.tokens.size() < count) file.commit();
}

std::vector<TokenInfo> show_tokens(const std::string& file) {
  std::vector<TokenInfo> tokens;
  for (const auto& [alias, token] : read_tokens(file).tokens) tokens.push_back(describe(token));
  return tokens;
}

}  // namespace howdah
