#pragma once

#include "hadoop/conf/configuration.h"
#include "net/http.h"

namespace howdah::cloud {

/// `timeout_key` says how long a server may be silent.
inline net::HttpOptions http_options(const hadoop::Configuration& configuration,
                                     std::string_view timeout_key) {
  using namespace std::chrono_literals;
  const Duration timeout = configuration.get_duration(timeout_key, 1s).value_or(60s);
  if (timeout <= 0s) fail(ErrorCode::configuration, "{} must be more than 0", timeout_key);
  return {.timeout = timeout,
          .connect_timeout = timeout,
          .ca_file = configuration.get("howdah.tls.ca.file").value_or("")};
}

}  // namespace howdah::cloud
