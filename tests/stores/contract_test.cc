#include <algorithm>

#include "base/environment.h"
#include "base/text.h"
#include "connection/connections.h"
#include "contract/store_contract.h"

namespace howdah {
namespace {

Location connect() {
  Connections connections({.settings = {"dfs.blocksize=1m", "fs.permissions.umask-mode=022"}});
  return connections.resolve(environment_variable("HOWDAH_PLACE").value_or(""), Intent::change);
}

StoreTraits given_traits() {
  const std::string names = environment_variable("HOWDAH_TRAITS").value_or("");
  const auto has = [&](std::string_view name) {
    return std::ranges::contains(split(names, ','), name);
  };
  return {.name = "given",
          .connect = connect,
          .page_size = std::stoul(environment_variable("HOWDAH_PAGE_SIZE").value_or("0")),
          .signed_name_order = has("signed_name_order"),
          .names_hold_colons = has("names_hold_colons"),
          .names_hold_any_bytes = has("names_hold_any_bytes"),
          .has_replication = has("has_replication"),
          .has_trash = has("has_trash"),
          .has_web_urls = has("has_web_urls"),
          .can_write_at = has("can_write_at"),
          .erasure_coded = has("erasure_coded"),
          .holds_no_lease = has("holds_no_lease"),
          .lists_whole = has("lists_whole"),
          .objects = has("objects"),
          .refused_names = environment_variable("HOWDAH_REFUSED_NAMES").value_or("")};
}

INSTANTIATE_TEST_SUITE_P(Given, StoreContract, testing::Values(given_traits()));

}  // namespace
}  // namespace howdah
