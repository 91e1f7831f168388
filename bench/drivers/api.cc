// bench_api GLOB
//
// Jobs through howdah's public API, in one process. bench/warm.py gives the protocol.

#include <howdah/client.h>
#include <howdah/copy.h>
#include <howdah/delete.h>
#include <howdah/extract.h>
#include <howdah/info.h>
#include <howdah/list.h>
#include <howdah/load.h>
#include <howdah/write.h>

#include <cstdint>
#include <iostream>
#include <map>
#include <sstream>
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

/// As bench/forms.py writes it.
std::map<std::string, std::string> form_of(const Job& job) {
  std::map<std::string, std::string> form;
  std::istringstream query(job.url);
  for (std::string key; std::getline(query, key, '=');) std::getline(query, form[key], '&');
  return form;
}

template <class Options>
Options row_options(const std::string& path, std::map<std::string, std::string>& form) {
  Options options;
  options.path = "file:" + path;
  options.dialect = form["dialect"];
  if (form["format"] == "tsv") options.format = howdah::RowFormat::tsv;
  if (form["format"] != "jsonl") return options;
  options.format = howdah::RowFormat::jsonl;
  std::istringstream names(form["columns"]);
  for (std::string name; std::getline(names, name, ',');) options.columns.push_back(name);
  return options;
}

std::uint64_t extract_form(const Client& client, const Job& job) {
  auto form = form_of(job);
  auto options = row_options<howdah::ExtractOptions>(job.source, form);
  options.output = job.target;
  return howdah::extract(client, options).rows;
}

std::uint64_t load_form(const Client& client, const Job& job) {
  auto form = form_of(job);
  auto options = row_options<howdah::LoadOptions>(job.target, form);
  options.inputs = {job.source};
  options.file_format = form["file_format"];
  options.compress = form["compress"];
  if (form["sequence_compression"] == "record") {
    options.sequence_compression = howdah::SequenceCompression::record;
  }
  return howdah::load(client, options).rows;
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
  if (job.kind == "extract_form") return extract_form(client, job);
  if (job.kind == "load_form") return load_form(client, job);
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
