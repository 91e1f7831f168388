#include "store/hdfs/hdfs_paths.h"

#include "base/error.h"
#include "base/text.h"

namespace howdah {

Error about_path(const Error& error, std::string_view url, Ancestors ancestors) {
  const bool from_server = !error.remote_type().empty();
  const bool below_file = error.code() == ErrorCode::not_a_directory && from_server;
  if (ancestors == Ancestors::must_exist &&
      (below_file || (error.code() == ErrorCode::not_found && from_server))) {
    return {ErrorCode::not_found, fmt::format("{}: no such file or directory", url),
            error.remote_type(), error.trace()};
  }
  return error.about(url);
}

void require_hdfs_name(std::string_view path) {
  if (!is_utf8(path)) fail(ErrorCode::invalid_path, "HDFS names must be UTF-8");
  if (path.contains(':')) fail(ErrorCode::invalid_path, "HDFS names cannot hold ':'");
}

}  // namespace howdah
