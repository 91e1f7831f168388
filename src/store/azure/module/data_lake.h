// The Data Lake API, for accounts with a hierarchical namespace. Content still goes by the Blob
// API.
#pragma once

#include <memory>

#include "store/azure/module/session.h"

namespace howdah::azure {

class DataLake : public object::Hierarchy {
 public:
  virtual object::Reply<object::Listing> list(const object::ListRequest& request) = 0;
};

/// Null if the account is flat. It may ask the service, and throws what the SDK does.
std::unique_ptr<DataLake> find_data_lake(const Session& session);

}  // namespace howdah::azure
