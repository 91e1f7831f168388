#include "store/hdfs/hdfs_store.h"

namespace howdah {

std::shared_ptr<Store> make_hdfs_store(const HdfsStoreOptions& options) {
  fail(ErrorCode::unsupported, "hdfs://{}: HDFS is not supported yet", options.authority);
}

}  // namespace howdah
