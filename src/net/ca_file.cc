#include "net/ca_file.h"

#include <unistd.h>

#include "base/environment.h"

namespace howdah::net {

std::string machine_ca_file() {
  std::string named = environment_variable("SSL_CERT_FILE").value_or("");
  if (!named.empty()) return named;
  for (const char* path : {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/certs/ca-certificates.crt",
                           "/etc/ssl/ca-bundle.pem"}) {
    if (::access(path, R_OK) == 0) return path;
  }
  return "/etc/ssl/cert.pem";
}

}  // namespace howdah::net
