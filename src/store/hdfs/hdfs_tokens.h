#pragma once

#include <memory>

#include "store/hdfs/hdfs_store.h"
#include "store/token_issuer.h"

namespace howdah {

std::unique_ptr<TokenIssuer> make_hdfs_token_issuer(const HdfsStoreOptions& options);

}  // namespace howdah
