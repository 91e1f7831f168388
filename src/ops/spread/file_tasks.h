#pragma once

#include <cstddef>
#include <vector>

#include "ops/spread/job.h"
#include "ops/table/select_files.h"
#include "rows/stored/partitioner.h"

namespace howdah::spread {

/// Task number `index` of `count`, with its share of `parts` files to write; 0 follows the size.
Task row_task(std::size_t index, std::size_t count, unsigned parts);

/// Runs a task for each partition of `files`, and again while one has guessed a first row wrongly.
/// Gives the reports that count, or throws the first error that is not due to such a guess.
std::vector<Sheet> run_partitions(Job& job, const std::vector<table::TableFile>& files,
                                  const std::vector<rows::Partition>& partitions, unsigned parts);

}  // namespace howdah::spread
