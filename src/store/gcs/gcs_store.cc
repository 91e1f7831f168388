#include "store/gcs/gcs_store.h"

#include <unistd.h>

#include "base/descriptor.h"
#include "base/environment.h"
#include "base/json.h"
#include "base/text.h"
#include "store/cloud/http_options.h"
#include "store/gcs/gcs_module.h"
#include "store/object/object_store.h"

namespace howdah::gcs {
namespace {

constexpr std::size_t largest_key_file = std::size_t{1} << 20U;

/// Hadoop's connector takes each of its keys under two prefixes.
std::string setting(const StoreRequest& request, const std::string& name) {
  return request.configuration->get("fs.gs." + name)
      .value_or(request.configuration->get("google.cloud." + name).value_or(""));
}

std::string required(const StoreRequest& request, const std::string& name) {
  std::string value = setting(request, name);
  if (value.empty()) fail(ErrorCode::configuration, "this fs.gs.auth.type needs fs.gs.{}", name);
  return value;
}

std::string variable(const StoreRequest& request, const std::string& name) {
  return request.use_environment ? environment_variable(name).value_or("") : "";
}

Login from_file(const std::string& path) {
  if (trim(path).starts_with('{')) {
    fail(ErrorCode::configuration,
         "Google credentials are given by a file's name, not its content");
  }
  const auto content = attempt([&] { return read_whole_file(path, largest_key_file); });
  if (!content) {
    fail(ErrorCode::configuration, "cannot read Google credentials: {}", content.error().message());
  }
  return {.kind = Login::Kind::document, .document = *content, .source = path};
}

Login as_user(const StoreRequest& request) {
  Login login{.kind = Login::Kind::document, .source = "fs.gs.auth.*"};
  JsonWriter(login.document)
      .begin_object()
      .field("type", "authorized_user")
      .field("client_id", required(request, "auth.client.id"))
      .field("client_secret", required(request, "auth.client.secret"))
      .field("refresh_token", required(request, "auth.refresh.token"))
      .end_object();
  return login;
}

/// The file of Application Default Credentials; empty if there is none.
std::string default_file(const StoreRequest& request) {
  std::string named = variable(request, "GOOGLE_APPLICATION_CREDENTIALS");
  if (!named.empty()) return named;
  std::string directory = variable(request, "CLOUDSDK_CONFIG");
  if (const std::string home = variable(request, "HOME"); directory.empty() && !home.empty()) {
    directory = home + "/.config/gcloud";
  }
  const std::string usual = directory + "/application_default_credentials.json";
  return !directory.empty() && ::access(usual.c_str(), F_OK) == 0 ? usual : "";
}

Login login_of_type(const StoreRequest& request, const std::string& type) {
  if (type == "unauthenticated") return {};
  if (type == "compute_engine") return {.kind = Login::Kind::machine};
  if (type == "user_credentials") return as_user(request);
  if (type == "service_account_json_keyfile") {
    return from_file(required(request, "auth.service.account.json.keyfile"));
  }
  if (type == "workload_identity_federation_credential_config_file") {
    return from_file(required(request, "auth.workload.identity.federation.credential.config.file"));
  }
  if (type == "application_default") {
    const std::string file = default_file(request);
    return file.empty() ? Login{.kind = Login::Kind::machine} : from_file(file);
  }
  fail(ErrorCode::unsupported, "fs.gs.auth.type is {}, which needs Java or is unknown", type);
}

Login choose_login(const StoreRequest& request, bool emulated) {
  // Passing over these would act as someone else than was meant.
  for (const std::string prefix : {"fs.gs.", "google.cloud."}) {
    const auto keys = request.configuration->keys_under(prefix + "auth.impersonation.");
    if (!keys.empty()) fail(ErrorCode::unsupported, "{} is not supported", keys.front());
  }
  if (const std::string type = to_lower(setting(request, "auth.type")); !type.empty()) {
    return login_of_type(request, type);
  }
  std::string file = setting(request, "auth.service.account.json.keyfile");
  if (file.empty() && emulated) return {};
  if (file.empty()) file = default_file(request);
  if (file.empty()) {
    fail(ErrorCode::configuration,
         "no credentials for gs://{}; set fs.gs.auth.service.account.json.keyfile{}, or on Google "
         "Cloud fs.gs.auth.type=COMPUTE_ENGINE",
         request.authority, request.use_environment ? " or GOOGLE_APPLICATION_CREDENTIALS" : "");
  }
  return from_file(file);
}

Settings read_settings(const StoreRequest& request) {
  if (request.authority.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") !=
      std::string::npos) {
    fail(ErrorCode::usage, "a gs: bucket is named in lower-case letters, digits, '-', '_' and '.'");
  }
  // Passing over it would store what is written without the encryption that was asked for.
  if (!setting(request, "encryption.key").empty()) {
    fail(ErrorCode::unsupported, "fs.gs.encryption.key is not supported");
  }
  std::string endpoint = setting(request, "storage.root.url");
  const std::string emulator = endpoint.empty() ? variable(request, "STORAGE_EMULATOR_HOST") : "";
  if (!emulator.empty()) endpoint = emulator.contains("://") ? emulator : "http://" + emulator;
  if (endpoint.empty()) endpoint = "https://storage.googleapis.com";
  endpoint.erase(endpoint.find_last_not_of('/') + 1);

  Settings settings{.bucket = request.authority,
                    .endpoint = endpoint,
                    .login = choose_login(request, !emulator.empty())};
  settings.login.token_server = setting(request, "token.server.url");
  return settings;
}

}  // namespace

std::shared_ptr<Store> make_store(const StoreRequest& request) {
  const net::HttpOptions http = cloud::http_options(*request.configuration, "howdah.gcs.timeout");
  return object::make_object_store(request, [http, given = read_settings(request)] {
    auto& module = load_module<GcsModule>();
    Settings settings = given;
    settings.http = net::make_http_client(http);
    return unwrap(module.open(settings));
  });
}

}  // namespace howdah::gcs
