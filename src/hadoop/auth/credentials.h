#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hadoop/block.h"
#include "hadoop/conf/configuration.h"
#include "howdah/entry.h"
#include "howdah/token_file_format.h"

namespace howdah::hadoop {

inline constexpr std::string_view hdfs_token_kind = "HDFS_DELEGATION_TOKEN";

/// What a token file holds, each by its alias. Tokens are chosen by kind and service, not by that.
struct Credentials {
  std::map<std::string, Token> tokens;
  std::map<std::string, std::string> secrets;
  /// The files and variables that they came from, for messages.
  std::vector<std::string> sources;

  /// Null if there is none.
  [[nodiscard]] const Token* find(std::string_view kind, std::string_view service) const;
};

/// Adds the content of a token file in either format; its aliases win.
void parse_token_file(std::string_view bytes, Credentials& into);
std::string format_token_file(const Credentials& credentials, TokenFileFormat format);
TokenFileFormat read_token_file(const std::string& path, Credentials& into);

/// The tokens that this process was handed: by hadoop.token.files, HADOOP_TOKEN_FILE_LOCATION,
/// hadoop.tokens and HADOOP_TOKEN. A file that is named and missing is an error.
Credentials inherited_credentials(const Configuration& configuration, bool with_variables = true);

/// A token as Hadoop puts it in URLs and variables: Writable, in base64's URL alphabet.
std::string encode_token(const Token& token);
std::optional<Token> decode_token(std::string text);

/// The public part of a delegation token.
struct DelegationIdentity {
  std::string owner;
  std::string renewer;
  /// Who got it for `owner`, if a proxy did.
  std::string real_user;
  Timestamp issued;
  /// It cannot be renewed past this.
  Timestamp latest;
  std::int64_t number = 0;
};

DelegationIdentity identity_of(const Token& token);

}  // namespace howdah::hadoop
