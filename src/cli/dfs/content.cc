#include "cli/dfs/content.h"

#include <fcntl.h>
#include <poll.h>

#include <cerrno>

#include "base/descriptor.h"

namespace howdah::cli::dfs {
namespace {

/// The Shell's window holds no more than 128 of them.
constexpr std::uint64_t small_file_size = std::uint64_t{512} << 10U;

}  // namespace

void pour_descriptor(int fd, const ByteSink& sink) {
  std::string buffer(std::size_t{256} << 10U, '\0');
  while (const std::size_t size = read_some(fd, buffer, "the input")) sink({buffer.data(), size});
}

bool is_stream(const Item& item) {
  return item.entry.size == 0 && is_local(item.store()) &&
         (item.store().is_device(item.at.path) || item.at.path.starts_with("/proc/"));
}

void pour(const Item& item, const ByteSink& sink) {
  if (is_stream(item)) {
    const Descriptor file(::open(item.at.path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!file.is_open()) throw system_error(errno, item.shown);
    // Until a pipe has had a writer, reading it would find its end.
    wait_ready(file.get(), POLLIN, no_deadline);
    return pour_descriptor(file.get(), sink);
  }
  const std::unique_ptr<Reader> file = item.store().open_listed(item.at.path, item.entry);
  file->stream(0, file->size(), sink);
}

void pour_in_turn(Shell& shell, const Item& item, const ByteSink& sink) {
  if (item.entry.size > small_file_size || is_stream(item)) {
    shell.drain();
    return pour(item, sink);
  }
  // A file that is being written may be far longer than its entry says.
  const auto read_if_small = [at = item.at, entry = item.entry]() -> std::optional<std::string> {
    const std::unique_ptr<Reader> file = at.store->open_listed(at.path, entry);
    if (file->size() > small_file_size) return std::nullopt;
    std::string bytes(file->size(), '\0');
    file->read(0, bytes);
    return bytes;
  };
  shell.then(shell.pool().submit(read_if_small),
             [item, sink](Result<std::optional<std::string>> read) {
               const std::optional<std::string> bytes = unwrap(std::move(read));
               bytes ? sink(*bytes) : pour(item, sink);
             });
}

}  // namespace howdah::cli::dfs
