#include "ops/load/inputs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/descriptor.h"
#include "base/own_file.h"
#include "base/workload.h"
#include "rows/bytes/file_kind.h"

namespace howdah {
namespace {

constexpr std::string_view standard_input = "-";

Descriptor open_input(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe would wait where cancellation cannot reach.
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!file.is_open()) throw system_error(errno, path);
  return file;
}

std::size_t read_input(int fd, std::span<char> buffer, std::string_view name) {
  const std::size_t count = read_some(fd, buffer, name);
  workload.bytes.advance(count);
  return count;
}

/// A pipe among the inputs leaves their total unknown.
void expect_reading(const std::vector<std::string>& paths) {
  std::uint64_t bytes = 0;
  for (const std::string& path : paths) {
    struct stat status{};
    path == standard_input ? ::fstat(STDIN_FILENO, &status) : ::stat(path.c_str(), &status);
    if (!S_ISREG(status.st_mode)) return;
    bytes += status.st_size;
  }
  workload.bytes.expect(bytes);
}

std::optional<std::uint64_t> plain_size(int fd, std::string_view name) {
  struct stat status{};
  if (::fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || ::lseek(fd, 0, SEEK_CUR) != 0) {
    return std::nullopt;
  }
  std::array<char, rows::head_size> start{};
  const ssize_t got = ::pread(fd, start.data(), start.size(), 0);
  if (got < 0) return std::nullopt;
  const std::string_view head(start.data(), got);
  if (rows::codec_of(name, head) != nullptr || rows::is_sequence_file(head)) return std::nullopt;
  return status.st_size;
}

}  // namespace

LoadInputs::LoadInputs(std::vector<std::string> paths, const TextSource& source)
    : paths_(std::move(paths)), source_(source) {
  if (paths_.empty()) paths_.emplace_back(standard_input);
  for (const std::string& path : paths_) {
    if (path == standard_input) continue;
    struct stat status{};
    if (::stat(own_file(path).c_str(), &status) != 0) throw system_error(errno, path);
    if (S_ISDIR(status.st_mode)) throw system_error(EISDIR, path);
    rows::check_extension(path);
  }
  if (!source_) expect_reading(paths_);
}

std::optional<rows::InputFile> LoadInputs::next() {
  if (next_ == paths_.size()) return std::nullopt;
  const std::string& path = paths_[next_++];
  if (path != standard_input) {
    return {{path, rows::make_source([&path, file = open_input(path)](std::span<char> buffer) {
               return read_input(file.get(), buffer, path);
             })}};
  }
  if (source_) return {{"the input", rows::make_source(source_)}};
  return {{"standard input", rows::make_source([](std::span<char> buffer) {
             return read_input(STDIN_FILENO, buffer, "standard input");
           })}};
}

bool LoadInputs::are_parquet() const {
  return std::ranges::all_of(paths_, [](const std::string& path) {
    struct stat status{};
    if (path == standard_input || ::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
      return false;
    }
    std::array<char, rows::head_size> head{};
    return rows::is_parquet({head.data(), read_some(open_input(path).get(), head, path)});
  });
}

std::optional<std::uint64_t> LoadInputs::text_size() const {
  std::uint64_t total = 0;
  for (const std::string& path : paths_) {
    std::optional<std::uint64_t> size;
    if (struct stat status{}; path == standard_input) {
      if (!source_) size = plain_size(STDIN_FILENO, "");
    } else if (::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      size = plain_size(open_input(path).get(), path);
    }
    if (!size) return std::nullopt;
    total += *size;
  }
  return total;
}

}  // namespace howdah
