#include "ops/spread/spread.h"

#include "ops/spread/copy_job.h"
#include "ops/spread/row_job.h"
#include "ops/spread/row_task.h"

namespace howdah::spread {

std::string drive(std::string_view request, const RunTasks& run) {
  Job job(Sheet(request), run);
  SheetWriter results;
  if (job.operation() == "extract") {
    drive_extract(job, results);
  } else if (job.operation() == "load") {
    drive_load(job, results);
  } else if (job.operation() == "copy") {
    drive_copy(job, results);
  } else {
    fail(ErrorCode::usage, "only extract, load and copy can be spread over machines");
  }
  return results.text();
}

std::string run_task(std::string_view job_text, std::string_view task_text) {
  const Sheet job(job_text);
  const Sheet task(task_text);
  SheetWriter report = begin_report(job, task);
  const bool copies = job.one("job").text("operation") == "copy";
  (copies ? run_copy_task : run_row_task)(job, task, report);
  return report.text();
}

}  // namespace howdah::spread
