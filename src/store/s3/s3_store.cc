#include "store/s3/s3_store.h"

#include <algorithm>
#include <utility>

#include "base/environment.h"
#include "base/text.h"
#include "store/object/object_store.h"
#include "store/s3/s3_bucket.h"

namespace howdah {
namespace {

using namespace std::chrono_literals;

class SettingsReader {
 public:
  explicit SettingsReader(const StoreRequest& request)
      : request_(&request),
        oss_(request.scheme == "oss"),
        settings_{.bucket = request.authority,
                  .use_environment = request.use_environment && !oss_} {}

  s3::Settings read() && {
    if (to_lower(settings_.bucket).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") !=
            std::string::npos ||
        settings_.bucket.starts_with('.')) {
      // Not shown: it may be a part of a secret.
      fail(ErrorCode::usage, "{}:// takes a bucket's name; a server's address goes in {}",
           request_->scheme, key("endpoint"));
    }
    if (settings_.bucket.ends_with("--x-s3") || settings_.bucket.ends_with("--xa-s3")) {
      fail(ErrorCode::unsupported, "{}: directory buckets list in no order, and are not supported",
           request_->prefix);
    }
    settings_.oss = oss_;
    read_endpoint();
    read_login();
    read_connection();
    read_object_headers();
    return std::move(settings_);
  }

 private:
  /// The bucket's own key if it is set, and else the general one.
  [[nodiscard]] std::string key(std::string_view name) const {
    const std::string_view start = oss_ ? "fs.oss." : "fs.s3a.";
    std::string own = fmt::format("{}bucket.{}.{}", start, settings_.bucket, name);
    return request_->configuration->get(own) ? own : fmt::format("{}{}", start, name);
  }

  [[nodiscard]] bool is_own(std::string_view name) const { return key(name).contains(".bucket."); }

  [[nodiscard]] std::string text(std::string_view name) const {
    std::string value = request_->configuration->get(key(name)).value_or("");
    if (value.starts_with("${") && value.ends_with('}')) {
      fail(ErrorCode::configuration, "{} refers to {}, which is not set", key(name), value);
    }
    return value;
  }

  [[nodiscard]] bool flag(std::string_view name, bool usual) const {
    return request_->configuration->get_bool(key(name), usual);
  }

  [[nodiscard]] std::string variable(const std::string& name) const {
    return settings_.use_environment ? environment_variable(name).value_or("") : "";
  }

  /// In the SDK's order.
  [[nodiscard]] std::string region_in_environment() const {
    const std::string region = variable("AWS_DEFAULT_REGION");
    return region.empty() ? variable("AWS_REGION") : region;
  }

  void read_endpoint() {
    std::string endpoint = text("endpoint");
    const bool configured = !endpoint.empty();
    if (endpoint.empty()) endpoint = variable("AWS_ENDPOINT_URL_S3");
    if (endpoint.empty()) endpoint = variable("AWS_ENDPOINT_URL");
    if (endpoint.empty() && oss_) {
      fail(ErrorCode::configuration, "{}: set fs.oss.endpoint to its region's", request_->prefix);
    }
    if (endpoint.find_first_of("@?# ") != std::string::npos) {
      fail(ErrorCode::configuration,
           "the S3 endpoint must be a host, with at most a scheme and port");
    }
    if (!endpoint.empty() && !endpoint.contains("://")) {
      const bool secure = flag(oss_ ? "connection.secure.enabled" : "connection.ssl.enabled", true);
      endpoint.insert(0, secure ? "https://" : "http://");
    }
    // Hadoop's old default stands for all regions, but serves only one.
    if (endpoint == "https://s3.amazonaws.com") endpoint.clear();
    settings_.path_style = flag("path.style.access", !configured && !endpoint.empty());
    settings_.endpoint = std::move(endpoint);
    settings_.region = text(oss_ ? "region" : "endpoint.region");
    if (settings_.region.empty()) {
      settings_.region = settings_.use_environment ? region_in_environment() : "us-east-1";
    }
  }

  void read_login() {
    settings_.keys.access_key = text(oss_ ? "accessKeyId" : "access.key");
    settings_.keys.secret_key = text(oss_ ? "accessKeySecret" : "secret.key");
    // The general token is that of other keys than a bucket's own, and perhaps of another server.
    const std::string_view token = oss_ ? "securityToken" : "session.token";
    if (is_own(token) || !is_own(oss_ ? "accessKeyId" : "access.key")) {
      settings_.keys.session_token = text(token);
    }
    const std::string names = fmt::format("{} and {}", key(oss_ ? "accessKeyId" : "access.key"),
                                          key(oss_ ? "accessKeySecret" : "secret.key"));
    if (settings_.keys.access_key.empty() != settings_.keys.secret_key.empty()) {
      fail(ErrorCode::configuration, "{}: give both {}", request_->prefix, names);
    }
    const std::string providers = key(oss_ ? "credentials.provider" : "aws.credentials.provider");
    const std::optional<s3::Login> login = choose_login(providers);
    if (!login) {
      fail(ErrorCode::configuration, "{}: has no credentials; set {}, or name a source in {}",
           request_->prefix, names, providers);
    }
    settings_.login = *login;
    if (*login == s3::Login::environment) take_keys_from_environment();
  }

  /// The SDK's search starts here too, but loading it takes long.
  void take_keys_from_environment() {
    s3::Credentials keys{.access_key = variable("AWS_ACCESS_KEY_ID"),
                         .secret_key = variable("AWS_SECRET_ACCESS_KEY"),
                         .session_token = variable("AWS_SESSION_TOKEN")};
    if (keys.access_key.empty() || keys.secret_key.empty()) return;
    settings_.login = s3::Login::keys;
    settings_.keys = std::move(keys);
  }

  /// The first of Hadoop's provider classes that can serve.
  [[nodiscard]] std::optional<s3::Login> choose_login(const std::string& providers) const {
    const bool has_keys = !settings_.keys.access_key.empty();
    const std::vector<std::string> classes = request_->configuration->get_list(providers);
    if (classes.empty() && has_keys) return s3::Login::keys;
    if (classes.empty() && settings_.use_environment) return s3::Login::environment;
    for (const std::string& each : classes) {
      const std::string_view name = std::string_view(each).substr(each.rfind('.') + 1);
      const auto is = [&](std::initializer_list<std::string_view> starts) {
        return std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
      };
      if (is({"SimpleAWS", "TemporaryAWS", "AliyunCredentials"})) {
        if (has_keys) return s3::Login::keys;
      } else if (is({"Anonymous"})) {
        return s3::Login::anonymous;
      } else if (is({"InstanceProfile"})) {
        return s3::Login::instance_role;
      } else if (is({"Default", "EnvironmentVariable", "Profile", "WebIdentity", "Container",
                     "EC2Container", "IAMInstance"})) {
        return s3::Login::environment;
      } else {
        fail(ErrorCode::unsupported,
             "{}: {} is not supported; give keys, or an AWS profile with credential_process",
             providers, name);
      }
    }
    return std::nullopt;
  }

  void read_connection() {
    const hadoop::Configuration& configuration = *request_->configuration;
    const auto duration = [&](std::string_view name, Duration usual) {
      const Duration given = configuration.get_duration(key(name), 1ms).value_or(usual);
      return given > Duration::zero() ? given : usual;
    };
    settings_.http = {
        .timeout = duration("connection.timeout", 60s),
        .connect_timeout = duration("connection.establish.timeout", 10s),
        .ca_file = configuration.get("howdah.s3.ca.file").value_or(variable("AWS_CA_BUNDLE")),
        .proxy = proxy()};
    settings_.checks_conditions = configuration.get_bool("howdah.s3.check.conditions", true);
    const std::string checksum =
        to_lower(configuration.get("howdah.s3.checksum").value_or(oss_ ? "md5" : "crc32c"));
    if (checksum != "md5" && checksum != "crc32c") {
      fail(ErrorCode::configuration, "howdah.s3.checksum must be crc32c or md5");
    }
    settings_.md5 = checksum == "md5";
  }

  [[nodiscard]] std::optional<std::string> proxy() const {
    const std::string host = text("proxy.host");
    if (host.empty()) return settings_.use_environment ? std::nullopt : std::optional(host);
    return fmt::format("{}:{}", host,
                       request_->configuration->get_integer(key("proxy.port")).value_or(80));
  }

  void read_object_headers() {
    const auto add = [&](const std::string& header, const std::string& value) {
      if (std::ranges::any_of(value, [](char c) { return c >= 0 && c < ' '; })) {
        fail(ErrorCode::configuration, "the setting for {} holds a control character", header);
      }
      if (!value.empty()) settings_.object_headers[header] = value;
    };
    const auto either = [&](std::string_view name, std::string_view old_name) {
      return text(text(name).empty() ? old_name : name);
    };
    const std::string algorithm =
        either("encryption.algorithm", "server-side-encryption-algorithm");
    if (algorithm == "SSE-KMS" || algorithm == "DSSE-KMS") {
      add("x-amz-server-side-encryption", algorithm == "SSE-KMS" ? "aws:kms" : "aws:kms:dsse");
      add("x-amz-server-side-encryption-aws-kms-key-id",
          either("encryption.key", "server-side-encryption.key"));
    } else if (algorithm == "AES256") {
      add("x-amz-server-side-encryption", algorithm);
    } else if (!algorithm.empty()) {
      fail(ErrorCode::unsupported, "{}: {} is not supported; AES256, SSE-KMS and DSSE-KMS are",
           key("encryption.algorithm"), algorithm);
    }
    add("x-amz-acl", with_dashes(text("acl.default")));
    add("x-amz-storage-class", upper(text("create.storage.class")));
  }

  /// Hadoop's "BucketOwnerFullControl" is the header's "bucket-owner-full-control".
  static std::string with_dashes(std::string_view name) {
    std::string dashed;
    for (const char c : name) {
      if (c >= 'A' && c <= 'Z' && !dashed.empty()) dashed += '-';
      dashed += c;
    }
    return to_lower(dashed);
  }

  static std::string upper(std::string text) {
    for (char& c : text) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    return text;
  }

  const StoreRequest* request_;
  bool oss_;
  s3::Settings settings_;
};

}  // namespace

std::shared_ptr<Store> make_s3_store(const StoreRequest& request) {
  return object::make_object_store(
      request, [settings = SettingsReader(request).read()] { return s3::open_bucket(settings); });
}

}  // namespace howdah
