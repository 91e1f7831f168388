// Delegation tokens: what lets a job without a Kerberos ticket use a secured cluster.
//
// Token files are Hadoop's own, and local. They are replaced atomically, readable by their owner
// alone, and keep whatever else they hold.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "howdah/client.h"
#include "howdah/entry.h"
#include "howdah/error.h"
#include "howdah/token_file_format.h"

namespace howdah {

struct TokenOptions {
  /// The token file.
  std::string file;
  /// A path on each cluster that is meant. By default `get_tokens` asks the default file system,
  /// and the others go to the cluster that each token names.
  std::vector<std::string> clusters;
  /// For `get_tokens`: the only user who may renew them. By default their owner.
  std::string renewer;
  /// For `get_tokens`. By default the format that the file has, and `writable` for a new one.
  std::optional<TokenFileFormat> file_format;
};

/// The public part of a token. What its kind does not tell is empty.
struct TokenInfo {
  std::string kind;
  /// The cluster: "ha-hdfs:NAMESERVICE", or a NameNode's address.
  std::string service;
  std::string owner;
  std::string renewer;
  /// Who got it for `owner`, if a proxy user did.
  std::string real_user;
  std::optional<std::int64_t> sequence;
  std::optional<Timestamp> issued;
  std::optional<Timestamp> renewable_until;
  /// Only a renewal tells this.
  std::optional<Timestamp> expires;
};

enum class TokenStatus : std::uint8_t {
  issued,
  renewed,
  cancelled,
  /// It is another service's, or not of `TokenOptions::clusters`.
  skipped,
  failed,
};

struct TokenResult {
  TokenStatus status = TokenStatus::skipped;
  TokenInfo token;
  std::optional<Error> error;
};

using OnToken = std::function<void(const TokenResult&)>;

/// Adds a new token of each cluster to the file, in place of any that it had for that cluster. It
/// needs a Kerberos login. If any cluster fails, the file stays as it was.
void get_tokens(const Client& client, const TokenOptions& options, const OnToken& on_token);

/// Extends the life of the file's tokens; the file does not change. It needs a Kerberos login as
/// their renewer. One that fails does not stop the others. Throws if none could be tried.
void renew_tokens(const Client& client, const TokenOptions& options, const OnToken& on_token);

/// Revokes the file's tokens, as their owner or renewer, and takes them out of the file. One that
/// fails stays, and does not stop the others. Throws if none could be tried.
void cancel_tokens(const Client& client, const TokenOptions& options, const OnToken& on_token);

/// The tokens in a file. It asks no server.
std::vector<TokenInfo> show_tokens(const std::string& file);

}  // namespace howdah
