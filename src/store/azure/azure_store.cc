#include "store/azure/azure_store.h"

#include "base/path.h"
#include "base/text.h"
#include "store/azure/account.h"
#include "store/cloud/http_options.h"
#include "store/object/object_store.h"

namespace howdah::azure {
namespace {

BlobType blob_type_named(std::string_view name) {
  const std::string lower = to_lower(name);
  if (lower.empty() || lower == "blockblob") return BlobType::block;
  if (lower == "appendblob") return BlobType::append;
  if (lower == "pageblob") return BlobType::page;
  fail(ErrorCode::configuration,
       "howdah.azure.blob.type: \"{}\" is not BlockBlob, AppendBlob or PageBlob", name);
}

std::vector<std::string> framed_directories(const hadoop::Configuration& configuration) {
  std::vector<std::string> directories;
  for (const std::string& each : configuration.get_list("fs.azure.page.blob.dir")) {
    // It may be a whole URL.
    const std::string path = each + "/";
    const std::size_t start = path.contains("://") ? path.find('/', path.find("://") + 3) : 0;
    const std::string normal = normalize_path("/" + path.substr(start));
    directories.push_back(normal == "/" ? "" : normal.substr(1) + "/");
  }
  return directories;
}

Settings read_settings(const StoreRequest& request) {
  const Account account(request);
  // Passing over these would store what is written without the encryption that was asked for.
  for (const char* key :
       {"fs.azure.encryption.encoded.client-provided-key",
        "fs.azure.encryption.context.provider.type", "fs.azure.client-provided-encryption-key"}) {
    if (!account.setting(key).empty()) fail(ErrorCode::unsupported, "{} is not supported", key);
  }
  const std::string hierarchical = to_lower(account.setting("fs.azure.account.hns.enabled"));
  const bool is_known = hierarchical == "true" || hierarchical == "false";
  return {.account = account.name(),
          .container = account.container(),
          .blob_endpoint = account.endpoint("blob"),
          .lake_endpoint = account.endpoint("dfs"),
          .login = account.login(),
          .hierarchical = is_known ? std::optional(hierarchical == "true") : std::nullopt,
          .likely_hierarchical = request.scheme.starts_with("abfs"),
          .blob_type = blob_type_named(account.setting("howdah.azure.blob.type")),
          .framed_directories = framed_directories(*request.configuration)};
}

}  // namespace

std::shared_ptr<Store> make_store(const StoreRequest& request) {
  const net::HttpOptions http = cloud::http_options(*request.configuration, "howdah.azure.timeout");
  return object::make_object_store(request, [http, given = read_settings(request)] {
    auto& module = load_module<AzureModule>();
    Settings settings = given;
    settings.http = net::make_http_client(http);
    return unwrap(module.open(settings));
  });
}

}  // namespace howdah::azure
