#include "store/azure/module/session.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "net/url.h"

namespace howdah::azure {
namespace {

struct Meaning {
  std::string_view name;
  ErrorCode code;
  std::string_view mend;
};

/// The service's error codes that mean more than their HTTP status.
constexpr auto meanings = std::to_array<Meaning>({
    {"AuthenticationFailed", ErrorCode::authentication, "check the key or SAS, and the clock"},
    {"AuthorizationPermissionMismatch", ErrorCode::permission_denied,
     "the login needs a Storage Blob Data role, an ACL or a wider SAS"},
    {"BlobAlreadyExists", ErrorCode::changed, ""},
    {"PathAlreadyExists", ErrorCode::changed, ""},
    {"ResourceAlreadyExists", ErrorCode::changed, ""},
    // Any commit of a blob discards the blocks that other writers have staged for it.
    {"InvalidBlockList", ErrorCode::changed, ""},
    {"InvalidBlobOrBlock", ErrorCode::busy,
     "another tool has unfinished blocks there; overwriting it with an empty file discards them"},
    {"Crc64Mismatch", ErrorCode::corrupt, ""},
    {"DirectoryNotEmpty", ErrorCode::not_empty, ""},
    {"DirectoryIsNotEmpty", ErrorCode::not_empty, ""},
    {"PathConflict", ErrorCode::not_a_directory, ""},
    {"InvalidSourceOrDestinationResourceType", ErrorCode::changed, ""},
    {"InvalidDestinationPath", ErrorCode::invalid_path, ""},
    {"InvalidResourceName", ErrorCode::invalid_path, ""},
    {"InvalidBlobType", ErrorCode::unsupported,
     "delete it first, or set howdah.azure.blob.type to the type that it has"},
    {"BlockCountExceedsLimit", ErrorCode::limit, "a blob holds 50,000 blocks; start another file"},
    {"LeaseIdMissing", ErrorCode::busy, ""},
    {"LeaseAlreadyPresent", ErrorCode::busy, ""},
    {"PendingCopyOperation", ErrorCode::busy, ""},
    {"SnapshotsPresent", ErrorCode::permission_denied, "howdah leaves snapshots to their owner"},
    {"BlobImmutableDueToPolicy", ErrorCode::permission_denied, ""},
    {"BlobArchived", ErrorCode::unsupported, "rehydrate it first"},
});

std::vector<std::string> secrets_of(const Login& login) {
  std::vector<std::string> secrets{login.secret, net::percent_encode(login.secret)};
  if (login.kind != Login::Kind::sas) return secrets;
  for (const std::string_view field : split(login.secret, '&')) {
    if (!field.starts_with("sig=")) continue;
    secrets.emplace_back(field.substr(4));
    secrets.push_back(Azure::Core::Url::Decode(secrets.back()));
  }
  return secrets;
}

}  // namespace

Session::Session(Settings settings)
    : settings_(std::move(settings)),
      secrets_(secrets_of(settings_.login)),
      transport_(std::make_shared<cloud::Transport>(settings_.http)),
      tokens_(make_token_source(settings_.login, transport_)),
      container_(make_client<blobs::BlobContainerClient>(settings_.blob_endpoint,
                                                         blobs::BlobClientOptions())) {}

blobs::BlobClient Session::blob(const std::string& key) const {
  if (key.contains('\\')) {
    fail(ErrorCode::invalid_path, "Azure takes a backslash in a name for a slash");
  }
  return container_.GetBlobClient(key);
}

object::Failure Session::failure_of(const StorageException& refusal) {
  const int status = static_cast<int>(refusal.StatusCode);
  if (status / 100 == 2) {
    return {.error = make_error(ErrorCode::protocol,
                                "the answer is not Azure's (HTTP {}); check the endpoint", status),
            .fault = object::Fault::maybe_applied};
  }
  const std::string& name = refusal.ErrorCode;
  // Further lines hold the request's id and time, and details may hold its signature.
  std::string message = refusal.Message.substr(0, refusal.Message.find_first_of("\r\n"));
  if (message.ends_with('.')) message.pop_back();
  if (message.empty()) message = fmt::format("HTTP {}{}{}", status, name.empty() ? "" : " ", name);
  std::string retry_after;
  if (refusal.RawResponse && refusal.RawResponse->GetHeaders().contains("retry-after")) {
    retry_after = refusal.RawResponse->GetHeaders().at("retry-after");
  }
  object::Failure failure = cloud::failure_of(status, message, name, retry_after);
  if (const auto* const known = std::ranges::find(meanings, name, &Meaning::name);
      known != meanings.end()) {
    if (!known->mend.empty()) message = fmt::format("{}; {}", message, known->mend);
    failure.error = {known->code, message, name};
  }
  return failure;
}

std::string version_of(std::string_view etag) {
  const bool quoted = etag.size() >= 2 && etag.starts_with('"');
  return std::string(quoted ? etag.substr(1, etag.size() - 2) : etag);
}

Azure::ETag etag_of(const std::string& version) {
  return version.empty() ? Azure::ETag() : Azure::ETag('"' + version + '"');
}

void require(const object::Condition& condition, Azure::MatchConditions& conditions) {
  conditions.IfMatch = etag_of(condition.version);
  if (condition.absent) conditions.IfNoneMatch = Azure::ETag::Any();
}

Timestamp timestamp_of(const Azure::DateTime& time) {
  return std::chrono::floor<Timestamp::duration>(
      static_cast<std::chrono::system_clock::time_point>(time));
}

std::optional<std::uint16_t> mode_of(std::string_view permissions) {
  constexpr std::size_t letters = 9;
  if (permissions.size() < letters) return std::nullopt;
  unsigned mode = 0;
  for (const char letter : permissions.substr(0, letters)) {
    mode = 2 * mode + (letter == '-' || letter == 'T' ? 0 : 1);
  }
  const char last = permissions[letters - 1];
  return static_cast<std::uint16_t>(last == 't' || last == 'T' ? mode | 01000U : mode);
}

void check_new_name(std::string_view key) {
  if (key.contains('\\') || key.ends_with('.') || key.contains("./") ||
      std::ranges::any_of(key, [](unsigned char c) { return c < ' '; })) {
    fail(ErrorCode::invalid_path,
         "Azure does not keep a name that ends in a dot, or holds a backslash or a control "
         "character");
  }
}

}  // namespace howdah::azure
