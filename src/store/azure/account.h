#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/azure/address.h"
#include "store/azure/azure_module.h"
#include "store/store_request.h"

namespace howdah::azure {

/// What the settings and the environment say about one storage account.
class Account {
 public:
  /// The request's authority is complete. It must outlive this.
  explicit Account(const StoreRequest& request);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& container() const { return container_; }
  /// The URL of its "blob" or "dfs" service.
  [[nodiscard]] std::string endpoint(std::string_view service) const;
  /// `key`.HOST for any of the account's names, else `key` itself. Empty if neither is set.
  [[nodiscard]] std::string setting(const std::string& key) const;
  /// From the settings, else from the environment. Throws `configuration` if neither has one that
  /// may go there.
  [[nodiscard]] Login login() const;

 private:
  /// Empty if the path alone says where the account is.
  [[nodiscard]] std::string given_endpoint() const;
  /// Whether it is at Microsoft, or a setting names its host. Any other could misuse a login.
  [[nodiscard]] bool is_trusted() const;
  [[nodiscard]] std::string own_setting(const std::string& key) const;
  [[nodiscard]] std::string required(const std::string& key) const;
  [[nodiscard]] std::string sas() const;
  [[nodiscard]] std::optional<Login> configured_login() const;
  [[nodiscard]] Login oauth_login() const;
  [[nodiscard]] std::optional<Login> environment_login() const;

  const StoreRequest* request_;
  std::string container_;
  std::string name_;
  /// As it was written, then with each service's name.
  std::vector<std::string> hosts_;
  /// None unless it is for this account.
  std::optional<ConnectionString> connection_string_;
};

}  // namespace howdah::azure
