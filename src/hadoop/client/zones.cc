#include "hadoop/client/zones.h"

#include "base/path.h"
#include "hadoop/client/session.h"
#include "hadoop/kms/kms_client.h"

namespace howdah::hadoop {
namespace {

constexpr std::size_t max_remembered_directories = 4096;
constexpr auto memory_span = std::chrono::seconds(10);

void require_known_cipher(const Encryption& encryption) {
  constexpr std::int32_t aes_ctr = 2;
  constexpr std::int32_t sm4_ctr = 3;
  if (encryption.protocol_version != zone_protocol_version) {
    fail(ErrorCode::unsupported, "its encryption zone has protocol version {}, which howdah lacks",
         encryption.protocol_version);
  }
  if (encryption.suite == aes_ctr) return;
  fail(ErrorCode::unsupported,
       "its encryption zone uses {}, and howdah has only AES/CTR/NoPadding; use Hadoop's client",
       encryption.suite == sm4_ctr ? "SM4/CTR/NoPadding"
                                   : fmt::format("cipher suite {}", encryption.suite));
}

}  // namespace

Zones::Zones(Session& session) : session_(session) {}

Zones::~Zones() = default;

const std::string& Zones::provider_uri() {
  const KmsSettings& settings = session_.settings.kms;
  if (!settings.handed_uri.empty()) return settings.handed_uri;
  if (settings.ignore_namenode_uri) return settings.configured_uri;
  const std::string& offered = session_.server_defaults().key_provider;
  return offered.empty() ? settings.configured_uri : offered;
}

KmsClient& Zones::kms() {
  const std::string& uri = provider_uri();
  if (uri.empty()) {
    fail(ErrorCode::configuration, "no KMS is known; set hadoop.security.key.provider.path");
  }
  const std::scoped_lock lock(mutex_);
  if (!kms_) kms_ = std::make_unique<KmsClient>(KeyProvider::parse(uri), session_.settings.kms);
  return *kms_;
}

FileKey Zones::unlock(const Encryption& encryption) {
  require_known_cipher(encryption);
  const RpcChannelOptions& rpc = session_.settings.rpc;
  for (unsigned retried = 0;; ++retried) {
    auto key = attempt([&] { return FileKey(kms().decrypt_key(encryption), encryption.iv); });
    if (key) return *std::move(key);
    throw_if_cancelled();
    if (!key.error().lost_connection() || retried == rpc.retries) {
      throw key.error().about("cannot get its key, from the zone key " + encryption.key_name);
    }
    sleep_for(rpc.retry_interval);
  }
}

std::optional<std::string> Zones::root_of(const std::string& directory) {
  if (provider_uri().empty()) return std::nullopt;
  std::unique_lock lock(mutex_);
  if (roots_.size() >= max_remembered_directories || Clock::now() > roots_expire_) {
    roots_.clear();
    roots_expire_ = Clock::now() + memory_span;
  }
  if (const auto known = roots_.find(directory); known != roots_.end()) return known->second;
  lock.unlock();

  auto root = session_.namenode.zone_root(directory).result();
  // It tells only of a directory that may be read. A wrong guess is safe, since it also refuses
  // every move across a zone's edge.
  if (!root && !root.error().remote_type().empty() && !failed_with(root, ErrorCode::unavailable)) {
    root = directory == "/" ? std::nullopt : root_of(std::string(parent_path(directory)));
  }
  lock.lock();
  return roots_.insert_or_assign(directory, unwrap(std::move(root))).first->second;
}

}  // namespace howdah::hadoop
