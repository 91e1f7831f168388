// How tasks reach the driver's stores, as the driver's user but without its keytab or password.
#pragma once

#include <memory>
#include <string_view>
#include <thread>
#include <vector>

#include "hadoop/auth/credentials.h"
#include "howdah/client.h"
#include "ops/spread/sheet.h"
#include "store/store.h"

namespace howdah::spread {

/// The driver's side, for one store. Delegation tokens that it fetches are renewed while it lives,
/// and then cancelled.
class Grant {
 public:
  /// Tells `job` how to reach `location` under the name `role`. `given` is the user's path to it.
  Grant(const Client& client, std::string_view given, Location location, std::string_view role,
        SheetWriter& job);
  ~Grant();
  Grant(const Grant&) = delete;
  Grant& operator=(const Grant&) = delete;

 private:
  std::vector<hadoop::Token> tokens(const hadoop::Credentials& inherited);
  void keep_renewing();

  Location location_;
  std::unique_ptr<TokenIssuer> issuer_;
  std::vector<hadoop::Token> issued_;
  std::jthread renewer_;
};

/// A task's side. The location is valid while the client lives.
struct Place {
  Client client;
  Location location;
};

Place reach(const Sheet& job, std::string_view role);

/// Throws `changed` unless `path` is still the file that the driver listed.
void check_same_file(Store& store, const std::string& path, const Entry& listed);

}  // namespace howdah::spread
