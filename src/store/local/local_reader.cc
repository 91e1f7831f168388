#include "store/local/local_reader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/descriptor.h"
#include "store/local/local_path.h"

namespace howdah::local {
namespace {

/// Small enough to be still in the processor's cache when the sink reads it.
constexpr std::uint64_t stream_bytes = std::uint64_t{256} << 10;

class LocalReader final : public Reader {
 public:
  LocalReader(Descriptor file, std::string path, std::uint64_t size)
      : file_(std::move(file)), path_(std::move(path)), size_(size) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] std::uint64_t part_size() const override { return std::uint64_t{32} << 20; }

  void stream(std::uint64_t offset, std::uint64_t length, const ByteSink& sink) override {
    check_range(offset, length);
    const std::size_t capacity = std::min(length, stream_bytes);
    const auto buffer = std::make_unique_for_overwrite<char[]>(capacity);  // NOLINT(*-c-arrays)
    for (std::uint64_t done = 0; done < length; done += capacity) {
      const std::span piece(buffer.get(), std::min(capacity, length - done));
      read(offset + done, piece);
      sink({piece.data(), piece.size()});
    }
  }

  void read(std::uint64_t offset, std::span<char> buffer) override {
    check_range(offset, buffer.size());
    while (!buffer.empty()) {
      throw_if_cancelled();
      const ssize_t count =
          ::pread(file_.get(), buffer.data(), buffer.size(), static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) throw lookup_error(errno, path_);
      if (count == 0) {
        fail(ErrorCode::changed, "{}: was cut short while being read; it had {} bytes", url(path_),
             size_);
      }
      buffer = buffer.subspan(static_cast<std::size_t>(count));
      offset += static_cast<std::uint64_t>(count);
    }
  }

 private:
  void check_range(std::uint64_t offset, std::uint64_t length) const {
    if (offset > size_ || length > size_ - offset) {
      fail(ErrorCode::usage, "{}: cannot read {} bytes at {}; the file has {}", url(path_), length,
           offset, size_);
    }
  }

  Descriptor file_;
  std::string path_;
  std::uint64_t size_;
};

/// Files in /proc and the like have content, yet give their length as 0.
bool hides_its_length(const Descriptor& file) {
  char byte = 0;
  struct stat status{};
  return ::pread(file.get(), &byte, 1, 0) != 0 && ::fstat(file.get(), &status) == 0 &&
         status.st_size == 0;
}

}  // namespace

std::unique_ptr<Reader> open_reader(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe waits for a writer.
  Descriptor file(::open(system_path(path), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  struct stat status{};
  if (!file.is_open() || ::fstat(file.get(), &status) != 0) throw lookup_error(errno, path);
  if (S_ISDIR(status.st_mode)) throw lookup_error(EISDIR, path);
  if (!S_ISREG(status.st_mode) || (status.st_size == 0 && hides_its_length(file))) {
    fail(ErrorCode::unsupported,
         "{}: is a pipe, a device or another file without a length; write and load can take it on "
         "standard input",
         url(path));
  }
  return std::make_unique<LocalReader>(std::move(file), path, status.st_size);
}

}  // namespace howdah::local
