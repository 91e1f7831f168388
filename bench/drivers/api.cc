// bench_api GLOB
//
// Jobs through howdah's public API, in one process. bench/warm.py gives the protocol.

#include <howdah/client.h>
#include <howdah/delete.h>
#include <howdah/list.h>
#include <howdah/write.h>

#include <chrono>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>

namespace {

using howdah::Client;
using howdah::WriteMode;

struct Job {
  std::string kind;
  std::string url;
  std::string source;
  std::string target;
};

bool read_job(Job& job) {
  std::getline(std::cin, job.kind, '\t');
  std::getline(std::cin, job.url, '\t');
  std::getline(std::cin, job.source, '\t');
  return static_cast<bool>(std::getline(std::cin, job.target));
}

std::uint64_t count_files(const Client& client, const std::string& path) {
  std::uint64_t files = 0;
  howdah::list(client, {.path = path, .recursive = true}, [&](const howdah::Entry& entry) {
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
  howdah::MessageWriter writer(
      client, {.path = target + "/${name}", .mode = WriteMode::create, .body_from = "${path}"},
      [&](const howdah::WriteResult& result) {
        if (result.error) {
          throw howdah::Error(*result.error);
        }
        bytes += result.bytes;
      });
  howdah::list(client, {.path = source}, [&](const howdah::Entry& entry) {
    writer.add({{"name", entry.name}, {"path", entry.path}});
  });
  writer.close();
  return bytes;
}

std::uint64_t perform(const Client& client, const Job& job, const std::string& glob) {
  if (job.kind == "walk") {
    return count_files(client, job.url + job.source);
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
  try {
    const Client client;
    for (Job job; read_job(job);) {
      const auto start = std::chrono::steady_clock::now();
      const std::uint64_t count = perform(client, job, argv[1]);
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      std::cout << took.count() << ' ' << count << '\n' << std::flush;
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
