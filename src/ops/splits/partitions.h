#pragma once

#include <vector>

#include "ops/table/select_files.h"
#include "rows/stored/partitioner.h"
#include "rows/table_reader.h"

namespace howdah {

/// Divides `files` into at most `parts` partitions, or with 0 into one for each 128 MiB. Only files
/// that can be read in pieces as `how` says are cut.
std::vector<rows::Partition> plan_partitions(const std::shared_ptr<Store>& store,
                                             const std::vector<table::TableFile>& files,
                                             unsigned parts, const rows::ReadOptions& how);

/// The same without cutting any, by their listed sizes.
std::vector<rows::Partition> plan_whole_files(const std::shared_ptr<Store>& store,
                                              const std::vector<table::TableFile>& files,
                                              std::size_t parts);

}  // namespace howdah
