// bench_api GLOB
//
// Jobs through howdah's public API, in one process. bench/warm.py gives the protocol.

#include <howdah/client.h>
#include <howdah/copy.h>
#include <howdah/delete.h>
#include <howdah/info.h>
#include <howdah/list.h>
#include <howdah/write.h>

#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>

#include "serving.h"

namespace {

using bench::Job;
using howdah::Client;
using howdah::WriteMode;

std::uint64_t count_files(const Client& client, const std::string& path, bool recursive) {
  std::uint64_t files = 0;
  howdah::list(client, {.path = path, .recursive = recursive}, [&](const howdah::Entry& entry) {
    files += entry.type == howdah::EntryType::file ? 1 : 0;
  });
  return files;
}

std::uint64_t copy(const Client& client, const std::string& source, const std::string& target,
                   WriteMode mode = WriteMode::create) {
  return howdah::write(client, {.path = target, .mode = mode, .body_from = source}).bytes;
}

std::uint64_t copy_files(const Client& client, const std::string& source,
                         const std::string& target) {
  std::uint64_t bytes = 0;
  howdah::copy(client, {.source = source, .destination = target},
               [&](const howdah::CopyResult& result) { bytes += result.entry.size; });
  return bytes;
}

std::uint64_t perform(const Client& client, const Job& job, const std::string& glob) {
  if (job.kind == "list" || job.kind == "walk") {
    return count_files(client, job.url + job.source, job.kind == "walk");
  }
  if (job.kind == "filter") {
    const howdah::InfoOptions options{.path = job.url + job.source,
                                      .file_filter = job.target,
                                      .totals = howdah::InfoTotals::shown};
    return howdah::info(client, options).totals.files;
  }
  if (job.kind == "delete") {
    howdah::delete_paths(client,
                         {.paths = {job.url + job.source}, .globs = {glob}, .permanent = true});
    return 0;
  }
  if (job.kind == "read") {
    return copy(client, job.url + job.source, "file:/dev/null", WriteMode::append);
  }
  if (job.kind == "get") {
    return copy(client, job.url + job.source, "file:" + job.target);
  }
  if (job.kind == "put") {
    return copy(client, "file:" + job.source, job.url + job.target);
  }
  if (job.kind == "get_files") {
    return copy_files(client, job.url + job.source, "file:" + job.target);
  }
  if (job.kind == "put_files") {
    return copy_files(client, "file:" + job.source, job.url + job.target);
  }
  throw std::invalid_argument("unknown job " + job.kind);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: bench_api GLOB\n";
    return 2;
  }
  const Client client;
  return bench::serve([&](const Job& job) { return perform(client, job, argv[1]); });
}
