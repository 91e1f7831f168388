#pragma once

#include <string>

namespace howdah {

/// `name`, which names one of the user's own files, as `--output` does. Throws `usage` if it reads
/// as a URL or starts with "~/": the system would take "hdfs:" or "~" for a directory here.
std::string own_file(std::string name);

}  // namespace howdah
