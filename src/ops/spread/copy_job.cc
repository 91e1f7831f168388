#include "ops/spread/copy_job.h"

#include <algorithm>

#include "base/call_window.h"
#include "base/path.h"
#include "base/worker_pool.h"
#include "ops/copy/copy.h"
#include "ops/copy/file_copy.h"
#include "ops/copy/overlap.h"
#include "ops/splits/partitions.h"
#include "ops/spread/workplace.h"
#include "store/local/local_store.h"

namespace howdah::spread {
namespace {

constexpr std::uint64_t max_tasks = 1'000'000;
/// Making a file takes about as long as moving so many bytes.
constexpr std::uint64_t file_cost = std::uint64_t{256} << 10;
constexpr std::uint64_t usual_task = std::uint64_t{1} << 30;

/// Whole files, of about the same weight in each partition.
std::vector<rows::Partition> divide(const Location& source, const std::vector<FileToCopy>& files,
                                    std::uint64_t tasks) {
  std::vector<table::TableFile> weighed;
  std::uint64_t total = 0;
  for (const FileToCopy& file : files) {
    weighed.push_back({.path = file.source.path, .listed = {.size = file.entry.size + file_cost}});
    total += weighed.back().listed.size;
  }
  return plan_whole_files(source.store, weighed, tasks > 0 ? tasks : (total / usual_task) + 1);
}

/// Nothing where a rival attempt may have got in the way, so that the driver looks for itself.
std::optional<Result<CopyStatus>> outcome_of(const Line& line, const FileToCopy& file) {
  if (line.has("error")) {
    Error error = read_error(line);
    if (error.code() == ErrorCode::already_exists || error.code() == ErrorCode::changed) return {};
    return std::unexpected(std::move(error));
  }
  // An attempt that was lost may have copied it.
  const bool was_there = file.directory->entries().contains(file.entry.name);
  return line.flag("copied") || !was_there ? CopyStatus::copied : CopyStatus::skipped;
}

void run_files(Job& job, const std::vector<rows::Partition>& partitions,
               std::vector<FileToCopy>& files) {
  std::vector<Task> tasks;
  for (const rows::Partition& partition : partitions) {
    Task& task = tasks.emplace_back(partition.hosts);
    for (const rows::Piece& piece : partition.pieces) {
      const Entry& entry = files[piece.file].entry;
      write_entry(
          task.sheet.add("file").field("number", piece.file).field("relative", entry.relative),
          entry);
    }
  }
  for (const Sheet& report : job.run(tasks)) {
    for (const Line& line : report.all("file")) {
      FileToCopy& file = files.at(line.number("number"));
      file.outcome = outcome_of(line, file);
    }
  }
}

FileToCopy file_of(const Line& line, const Location& source, const Location& target) {
  const std::string relative = line.text("relative");
  FileToCopy file{.source = {.store = source.store, .path = join_path(source.path, relative)},
                  .entry = read_entry(line),
                  .target = {.store = target.store, .path = join_path(target.path, relative)}};
  file.entry.path = file.source.url();
  file.entry.name = base_name(file.source.path);
  return file;
}

}  // namespace

void drive_copy(Job& job, SheetWriter& results) {
  job.refuse({"bandwidth"}, "they cannot share a limit");
  const std::optional<std::string> given = job.take("tasks");
  const std::uint64_t tasks =
      unwrap(attempt([&] {
               return given ? parse_number(*given, 1, max_tasks) : 0;
             }).transform_error([](const Error& error) { return error.about("--tasks"); }));
  const CopyOptions options = job.bind(copy_declaration());
  const auto on_result = [&](const CopyResult& result) {
    JsonWriter line = results.add("result");
    line.entry_fields(result.entry)
        .field("status", status_name(result.status))
        .field_or_null("target", result.target);
    if (!result.trash.empty()) line.field("trash", result.trash);
    if (result.error) line.field("error", *result.error);
  };
  copy_all(
      job.client(), options, on_result,
      [&](const Location& source, const Location& destination, std::vector<FileToCopy>& files) {
        job.grant("source", options.source, source);
        job.grant("target", options.destination, destination);
        const Workplace workplace(destination, job.shared());
        run_files(job, divide(source, files, tasks), files);
      });
}

void run_copy_task(const Sheet& job, const Sheet& task, SheetWriter& report) {
  const CopyOptions options = task_options(job, copy_declaration());
  const Place source = reach(job, "source");
  const Place target = reach(job, "target");
  FileCopy copy(options);
  const auto run = [&](const Line& line) {
    const FileToCopy file = file_of(line, source.location, target.location);
    check_open(*file.target.store, job);
    if (is_local(*file.source.store)) {
      const auto same =
          attempt([&] { check_same_file(*file.source.store, file.source.path, file.entry); });
      if (!same) return CopyResult{.error = same.error()};
    }
    return copy.run(file);
  };
  const std::size_t width = std::max(source.location.store->capabilities().transfer_concurrency,
                                     target.location.store->capabilities().transfer_concurrency);
  WorkerPool pool(width);
  CallWindow<const Line*, CopyResult> files(
      64 * width, [&](const Line* line, Result<CopyResult> done) {
        const CopyResult result = unwrap(std::move(done));
        if (result.error && may_pass(*result.error)) throw Error(*result.error);
        report.add("file")
            .field("number", line->number("number"))
            .field("copied", result.status == CopyStatus::copied)
            .field("error", result.error);
      });
  for (const Line& line : task.all("file"))
    files.add(&line, pool.submit([&] { return run(line); }));
  files.drain();
}

}  // namespace howdah::spread
