#include "ops/copy/filter.h"

#include "base/path.h"
#include "ops/copy/receipts.h"
#include "ops/table/commit_format.h"
#include "store/staged_writer.h"
#include "store/trash.h"

namespace howdah {

bool CopyFilter::takes(std::string_view relative, bool is_directory) const {
  if (takes_all()) return true;
  bool taken = false;
  for (std::size_t end = relative.find('/');; end = relative.find('/', end + 1)) {
    const bool is_last = end == std::string_view::npos;
    const std::string path = join_path(source_, relative.substr(0, end));
    const GlobSubject subject{.relative = relative.substr(0, end),
                              .path = path,
                              .is_directory = !is_last || is_directory};
    taken = taken ? !globs_.excludes(subject) : globs_.selects(subject);
    if (is_last) return taken;
  }
}

bool CopyFilter::enters(std::string_view directory) const {
  return takes(directory, true) ||
         globs_.may_select_below(
             {.relative = directory, .path = join_path(source_, directory), .is_directory = true});
}

bool CopyFilter::is_no_data(std::string_view name) {
  return name.ends_with(staging_suffix) || name.starts_with(table::work_prefix) ||
         name.starts_with(table::done_prefix) || name == table::lock_name || name == trash_name ||
         name == Receipts::directory_name;
}

bool CopyFilter::is_job_staging(std::string_view name) {
  return name == "_temporary" || name == "__magic" || name.starts_with("__magic_job-") ||
         name.starts_with(".spark-staging-") || name.starts_with(".hive-staging");
}

}  // namespace howdah
