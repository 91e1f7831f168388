#pragma once

#include <string>

namespace howdah::net {

/// The authorities that the machine trusts, as a PEM file: SSL_CERT_FILE, or its distribution's.
/// A library's own default is a path on the machine where it was built.
std::string machine_ca_file();

}  // namespace howdah::net
