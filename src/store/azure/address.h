// Which container of which account a wasb or abfs URL names.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hadoop/conf/configuration.h"

namespace howdah::azure {

/// The fields of AZURE_STORAGE_CONNECTION_STRING. What it lacks is empty.
struct ConnectionString {
  std::string account;
  std::string key;
  std::string sas;
  std::string blob_endpoint;
};

/// None if the variable is unset or empty. Throws `configuration`.
std::optional<ConnectionString> connection_string_from_environment();

/// The authority of fs.defaultFS, if that is on Azure.
std::string default_authority(const hadoop::Configuration& configuration);

/// AZURE_STORAGE_ACCOUNT; empty if it is not set.
std::string account_from_environment();

/// Makes `authority` CONTAINER@ACCOUNT[.DOMAIN], whichever form it had: see connection/schemes.h.
void complete_address(std::string_view scheme, std::string& authority, std::string& path,
                      const hadoop::Configuration& configuration, bool use_environment);

}  // namespace howdah::azure
