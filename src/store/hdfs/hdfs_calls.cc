#include "store/hdfs/hdfs_calls.h"

namespace howdah {

Error HdfsCalls::about_path(const Error& error, std::string_view url, Ancestors ancestors) {
  const bool from_server = !error.remote_type().empty();
  const bool below_file = error.code() == ErrorCode::not_a_directory && from_server;
  if (ancestors == Ancestors::must_exist &&
      (below_file || (error.code() == ErrorCode::not_found && from_server))) {
    return {ErrorCode::not_found, fmt::format("{}: no such file or directory", url),
            error.remote_type(), error.trace()};
  }
  return error.about(url);
}

}  // namespace howdah
