#include "hadoop/rpc/remote_error.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace howdah::hadoop {
namespace {

using enum ErrorCode;

struct Rule {
  /// Without its package. The wire gives no superclass, so subclasses are listed too.
  std::string_view exception;
  /// Where Hadoop uses one class for several causes, the words that tell them apart. If the text
  /// has a path, which may hold any words, give all of it, with `*` for what varies.
  std::string_view words;
  ErrorCode code;
  /// Replaces the server's text, if not empty.
  std::string_view message = {};
  /// Follows the text.
  std::string_view mend = {};
};

constexpr std::string_view secured =
    "the cluster is secured with Kerberos, and this configuration is not; give the cluster's own "
    "with --conf or HADOOP_CONF_DIR";
constexpr std::string_view striped =
    "an erasure-coded file cannot be appended to; write a new file, or replace this one";
constexpr std::string_view no_proxy =
    "; to impersonate, the NameNode needs hadoop.proxyuser.USER.hosts, and .users or .groups";
constexpr std::string_view below_file = "a file stands where a parent directory is needed";
constexpr std::string_view cut_off =
    "the router reaches no NameNode of the namespace that has this";

// The first rule that fits counts.
constexpr auto rules = std::to_array<Rule>({
    {"AccessControlException", "SIMPLE authentication is not enabled*", authentication, secured},
    {"SecretManager$InvalidToken", "", authentication},
    {"AccessControlException", "/* (is not a directory)", not_a_directory, below_file},
    {"AccessControlException", "* (Ancestor /* is not a directory).", not_a_directory, below_file},
    {"AccessControlException", "", permission_denied},
    {"AuthorizationException", "not allowed to impersonate", authentication, "", no_proxy},
    {"AuthorizationException", "connection for super-user", authentication, "", no_proxy},
    {"AuthorizationException", "", permission_denied},
    {"SnapshotAccessControlException", "", permission_denied},
    {"FileNotFoundException", "Path is not a file: *", is_a_directory, "is a directory"},
    {"FileNotFoundException", "", not_found},
    {"FileAlreadyExistsException", "Cannot append to directory*", is_a_directory, "is a directory"},
    {"FileAlreadyExistsException", "Parent path is not a directory*", not_a_directory, below_file},
    {"FileAlreadyExistsException", "", already_exists, "already exists"},
    {"ParentNotDirectoryException", "", not_a_directory, below_file},
    {"PathIsNotEmptyDirectoryException", "", not_empty, "the directory is not empty"},
    {"AclException", "*Support for ACLs has been disabled*", unsupported},
    {"IOException", "*Support for XAttrs has been disabled*", unsupported},
    {"InvalidPathException", "", invalid_path},
    {"IOException", "*: Pathname too long.  Limit * levels.", invalid_path},
    {"HadoopIllegalArgumentException", "is a reserved name", invalid_path},
    {"FSLimitException$PathComponentTooLongException", "", invalid_path},
    {"FSLimitException$MaxDirectoryItemsExceededException", "", no_space},
    {"QuotaExceededException", "", no_space},
    {"DSQuotaExceededException", "", no_space},
    {"NSQuotaExceededException", "", no_space},
    {"QuotaByStorageTypeExceededException", "", no_space},
    {"AlreadyBeingCreatedException", "", busy},
    {"RecoveryInProgressException", "", busy},
    {"LeaseExpiredException", "", changed},
    {"SafeModeException", "", unavailable},
    {"ConnectException", "No namenode available", unavailable, cut_off},
    {"StandbyException", "No namenode available", unavailable, cut_off},
    {"NoLocationException", "", unavailable},
    {"RouterResolveException", "", not_found},
    {"StandbyException", "", unavailable},
    {"ObserverRetryOnActiveException", "", unavailable},
    {"RetriableException", "", unavailable},
    {"NotReplicatedYetException", "", unavailable},
    {"UnknownCryptoProtocolVersionException", "", unsupported},
    {"RetryStartFileException", "", unavailable},
    {"UnresolvedPathException", "", unsupported,
     "the path goes through a symbolic link, which howdah does not follow on HDFS"},
    {"UnsupportedOperationException", "Append on EC file", unsupported, striped},
    {"UnsupportedOperationException", "append to files with striped block", unsupported, striped},
    {"UnsupportedOperationException", "", unsupported},
    {"RpcNoSuchMethodException", "", unsupported},
    {"RpcNoSuchProtocolException", "", protocol, "the server is not a NameNode; check the port"},
    {"IOException", "Rename of * no eligible destination in the same namespace*", unsupported,
     "they are in different namespaces behind the router; copy it, then delete it"},
    {"IOException", "/* is in a read only mount point", permission_denied},
    {"IOException", "/* is currently under re-encryption", unavailable},
    {"IOException", "/* can't be moved *encryption zone*", unsupported},
    {"IOException", "Source * must both be directories", already_exists, "already exists"},
    {"IOException", "rename destination directory is not empty*", already_exists, "already exists"},
    {"IOException", "Rename destination * is a directory or file under source *", invalid_path},
});

std::string_view without_package(std::string_view exception) {
  return exception.substr(exception.rfind('.') + 1);
}

/// Whether `text` fits a Rule's `words`.
bool fits(std::string_view text, std::string_view words) {
  if (!words.contains('*')) return text.contains(words);
  const std::vector<std::string_view> parts = split(words, '*');
  text = trim(text);
  if (!text.starts_with(parts.front()) || !text.ends_with(parts.back())) return false;
  for (const std::string_view part : parts) {
    const std::size_t at = text.find(part);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + part.size());
  }
  return true;
}

/// Hadoop 2 reports a file in a directory's place as a file that may not be executed.
bool denies_entering_a_file(std::string_view text) {
  const std::string_view before_path = text.substr(0, text.find(", inode="));
  return fits(before_path, "Permission denied: *, access=EXECUTE") &&
         text.substr(text.rfind(':')).starts_with(":-");
}

}  // namespace

Error remote_error(std::string_view exception, std::string_view trace) {
  // A router passes on what it cannot rebuild as "RemoteException(class): message".
  constexpr std::string_view wrapper = "org.apache.hadoop.ipc.RemoteException(";
  if (const std::size_t end = trace.find("): ");
      trace.starts_with(wrapper) && end != std::string_view::npos) {
    exception = trace.substr(wrapper.size(), end - wrapper.size());
    trace.remove_prefix(end + 3);
  }
  // The message may span lines, since paths can; the stack frames follow it.
  const std::string_view text = trace.substr(0, trace.find("\n\tat "));
  const std::string_view name = without_package(exception);
  const auto* rule = std::ranges::find_if(
      rules, [&](const Rule& r) { return r.exception == name && fits(text, r.words); });
  ErrorCode code = rule == rules.end() ? io : rule->code;
  std::string_view message = rule == rules.end() ? std::string_view() : rule->message;
  if (code == permission_denied && denies_entering_a_file(text)) {
    code = not_a_directory;
    message = below_file;
  }
  if (message.empty()) message = text.empty() ? name : text;
  const std::string_view mend = rule == rules.end() ? std::string_view() : rule->mend;
  return {code, std::string(message).append(mend), std::string(exception), std::string(trace)};
}

bool is_remote(const Error& error, std::string_view class_name) {
  return without_package(error.remote_type()) == class_name;
}

Remedy remedy_for(const Error& error) {
  if (is_remote(error, "RetriableException")) return Remedy::try_later;
  if (is_remote(error, "ConnectException")) return Remedy::try_another_router;
  if (is_remote(error, "StandbyException") || is_remote(error, "ObserverRetryOnActiveException")) {
    return Remedy::try_another_server;
  }
  return Remedy::none;
}

}  // namespace howdah::hadoop
