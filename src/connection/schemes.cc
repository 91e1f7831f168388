#include "connection/schemes.h"

#include <algorithm>
#include <array>

#include "connection/uri.h"
#include "store/azure/address.h"
#include "store/azure/azure_store.h"
#include "store/gcs/gcs_store.h"
#include "store/hdfs/hdfs_store.h"
#include "store/s3/s3_store.h"
#include "store/webhdfs/webhdfs_store.h"

namespace howdah {
namespace {

std::shared_ptr<Store> make_hdfs(const StoreRequest& request) {
  return make_hdfs_store({.authority = request.authority,
                          .configuration = request.configuration,
                          .identity = request.identity(),
                          .retries = request.retries,
                          .retry_interval = request.retry_interval,
                          .prefix = request.prefix});
}

constexpr auto schemes = std::to_array<Scheme>({
    {.name = "abfs", .make_store = azure::make_store, .complete = azure::complete_address},
    {.name = "abfss", .make_store = azure::make_store, .complete = azure::complete_address},
    {.name = "wasb", .make_store = azure::make_store, .complete = azure::complete_address},
    {.name = "wasbs", .make_store = azure::make_store, .complete = azure::complete_address},
    {.name = "gs", .make_store = gcs::make_store},
    {.name = "hdfs", .make_store = make_hdfs},
    {.name = "webhdfs", .make_store = make_webhdfs_store},
    {.name = "swebhdfs", .make_store = make_webhdfs_store},
    {.name = "adl", .make_store = make_webhdfs_store},
    {.name = "oss", .make_store = make_s3_store},
    {.name = "s3", .make_store = make_s3_store},
    {.name = "s3a", .make_store = make_s3_store},
});

}  // namespace

const Scheme* find_scheme(std::string_view name) {
  const auto* const found = std::ranges::find(schemes, name, &Scheme::name);
  return found == schemes.end() ? nullptr : found;
}

bool is_remote_scheme(std::string_view name) {
  return name == "viewfs" || find_scheme(name) != nullptr;
}

void refuse_scheme(std::string_view scheme, std::string_view source) {
  // The rest of the path is not shown: it may hold a secret.
  if (is_reserved_scheme(scheme)) {
    fail(ErrorCode::unsupported, "{}{}: paths name no store that is supported", source, scheme);
  }
  fail(ErrorCode::usage,
       "{}unknown scheme \"{}\": use hdfs: or file:, or ./ before a local name with a colon",
       source, scheme);
}

}  // namespace howdah
