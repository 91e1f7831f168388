#include "store/local/local_writer.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <ranges>

#include "base/descriptor.h"
#include "base/fork.h"
#include "base/path.h"
#include "store/local/directories.h"
#include "store/local/file_system_sync.h"
#include "store/local/local_path.h"

namespace howdah::local {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{64} << 10;
/// The disk is set to work each time this much has been written, so little is left for the sync.
constexpr std::uint64_t write_back_bytes = std::uint64_t{8} << 20;
constexpr int write_flags = O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;

struct WriterOptions {
  /// Made by `create`: it takes `write_at`, and aborting removes it.
  bool is_new = false;
  /// The file's name is not on disk yet, and must be.
  bool sync_name = false;
  /// Shared with whoever started the process, so it is treated as a pipe even if it is a file.
  bool is_inherited = false;
};

class LocalWriter final : public Writer {
 public:
  LocalWriter(Descriptor file, std::string path, WriterOptions options)
      : file_(std::move(file)),
        path_(std::move(path)),
        url_(url(path_)),
        options_(options),
        opened_(status()) {
    if (is_regular() && ::flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      fail(ErrorCode::busy, "{}: another writer has the file open", url_);
    }
  }

  ~LocalWriter() override {
    if (!file_.is_open() || !process_.is_current()) return;
    if (options_.is_new && still_has_its_name()) ::unlink(path_.c_str());
    unlock();
  }

  void write(std::string_view bytes) override {
    if (buffer_.size() + bytes.size() > buffer_bytes) flush();
    if (bytes.size() >= buffer_bytes) {
      send(bytes, std::nullopt);
    } else {
      buffer_ += bytes;
    }
  }

  void flush() override {
    throw_if_cancelled();
    send(buffer_, std::nullopt);
    buffer_.clear();
  }

  void sync() override {
    flush();
    if (!is_regular()) return;
    if (::fdatasync(file_.get()) != 0 && errno != EINVAL) throw system_error(errno, url_);
    settle_name();
  }

  void commit() override {
    sync();
    close();
  }

  // The steps of `commit_several`.

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] dev_t device() const { return opened_.st_dev; }

  /// Only a hint: the sync reports any failure.
  void start_write_back() const { ::sync_file_range(file_.get(), 0, 0, SYNC_FILE_RANGE_WRITE); }

  /// Throws if any of the file's bytes could not be written, by whichever sync.
  void await_write_back() const {
    constexpr unsigned all =
        SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
    if (::sync_file_range(file_.get(), 0, 0, all) == 0) return;
    // Where the call is missing or forbidden, the sync does its work.
    const bool is_refused = errno == ENOSYS || errno == EPERM || errno == EINVAL;
    if (!is_refused || ::fdatasync(file_.get()) != 0) throw system_error(errno, url_);
  }

  void commit_synced() {
    settle_name();
    close();
  }

  [[nodiscard]] bool can_write_at() const override { return options_.is_new; }

  void write_at(std::uint64_t offset, std::string_view bytes) override {
    if (!can_write_at()) fail(ErrorCode::unsupported, "{}: is open for appending only", url_);
    send(bytes, offset);
  }

 private:
  void settle_name() {
    if (status().st_nlink == 0) {
      fail(ErrorCode::changed, "{}: was removed or replaced while being written", url_);
    }
    if (std::exchange(options_.sync_name, false)) sync_directory(parent_path(follow_link(path_)));
  }

  void close() {
    unlock();
    file_ = Descriptor();
  }

  [[nodiscard]] bool is_regular() const {
    return S_ISREG(opened_.st_mode) && !options_.is_inherited;
  }

  [[nodiscard]] struct stat status() const {
    struct stat now{};
    if (::fstat(file_.get(), &now) != 0) throw system_error(errno, url_);
    return now;
  }

  [[nodiscard]] bool still_has_its_name() const {
    struct stat named{};
    return ::lstat(path_.c_str(), &named) == 0 && named.st_dev == opened_.st_dev &&
           named.st_ino == opened_.st_ino;
  }

  /// Closing is not enough while a child of `fork` has a copy of the descriptor.
  void unlock() const {
    if (is_regular()) ::flock(file_.get(), LOCK_UN);
  }

  /// Writes at `offset`, or else at the end.
  void send(std::string_view bytes, std::optional<std::uint64_t> offset) {
    if (!is_regular()) write_all(file_.get(), std::exchange(bytes, {}), url_);
    while (!bytes.empty()) {
      throw_if_cancelled();
      const std::size_t size = std::min(bytes.size(), write_back_bytes);
      const ssize_t count =
          offset ? ::pwrite(file_.get(), bytes.data(), size, static_cast<off_t>(*offset))
                 : ::write(file_.get(), bytes.data(), size);
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) throw system_error(errno, url_);
      const auto sent = static_cast<std::size_t>(count);
      bytes.remove_prefix(sent);
      if (offset) *offset += sent;
      note_written(sent);
    }
  }

  void note_written(std::uint64_t count) {
    const std::uint64_t before = written_.fetch_add(count);
    if (before / write_back_bytes != (before + count) / write_back_bytes) start_write_back();
  }

  Descriptor file_;
  std::string path_;
  std::string url_;
  WriterOptions options_;
  struct stat opened_;
  ProcessMark process_;
  std::string buffer_;
  std::atomic<std::uint64_t> written_{0};
};

/// Opens with O_CREAT, making missing parents.
Descriptor open_creating(const std::string& path, int flags, mode_t permissions) {
  flags |= write_flags | O_CREAT;
  int fd = ::open(system_path(path), flags, permissions);
  if (fd < 0 && errno == ENOENT) {
    make_parents(path);
    fd = ::open(path.c_str(), flags, permissions);
  }
  if (const int cause = errno; fd < 0) throw system_error(cause, url(path));
  return Descriptor(fd);
}

/// The type bits of what `path` leads to; 0 if there is nothing.
mode_t type_at(const std::string& path) {
  struct stat status{};
  return ::stat(system_path(path), &status) == 0 ? status.st_mode & S_IFMT : 0;
}

}  // namespace

std::unique_ptr<Writer> create_writer(const std::string& path, CreateOptions options) {
  return std::make_unique<LocalWriter>(
      open_creating(path, O_EXCL, options.permissions), path,
      WriterOptions{.is_new = true, .sync_name = !options.temporary});
}

std::vector<Result<void>> commit_several(std::span<Writer* const> files) {
  // For fewer, a sync each is as quick.
  constexpr std::size_t many = 4;
  const auto writers = files | std::views::transform([](Writer* file) -> LocalWriter& {
                         return dynamic_cast<LocalWriter&>(*file);
                       });
  std::vector<Result<void>> results(files.size());
  const auto for_each = [&](auto step) {
    for (auto&& [writer, result] : std::views::zip(writers, results)) {
      if (result) result = attempt([&] { std::invoke(step, writer); });
    }
  };
  for_each(&LocalWriter::flush);
  const bool is_synced =
      files.size() >= many &&
      std::ranges::all_of(writers, [&](auto& it) { return it.device() == writers[0].device(); }) &&
      sync_file_system(std::string(parent_path(writers[0].path())), writers[0].device());
  // With all bytes written beforehand, the first sync's journal commit serves the others too.
  if (!is_synced) for_each(&LocalWriter::start_write_back);
  for_each(&LocalWriter::await_write_back);
  is_synced ? for_each(&LocalWriter::commit_synced) : for_each(&LocalWriter::commit);
  return results;
}

std::unique_ptr<Writer> append_writer(const std::string& path) {
  // Opened anew, a file would have a position of its own, and the shell would write over our bytes.
  if (const std::optional<int> fd = inherited_descriptor(path)) {
    Descriptor copy(::fcntl(*fd, F_DUPFD_CLOEXEC, 0));
    if (const int cause = errno; !copy.is_open()) throw system_error(cause, url(path));
    return std::make_unique<LocalWriter>(std::move(copy), path,
                                         WriterOptions{.is_inherited = true});
  }
  const mode_t type = type_at(path);
  while (type == S_IFIFO) {
    Descriptor pipe(::open(path.c_str(), write_flags));
    if (pipe.is_open())
      return std::make_unique<LocalWriter>(std::move(pipe), path, WriterOptions{});
    if (errno != ENXIO) throw lookup_error(errno, path);
    sleep_for(std::chrono::milliseconds(10));  // No reader yet, and no way to poll for one.
  }
  // Even a file that exists may have been left by a writer that never synced its name.
  return std::make_unique<LocalWriter>(open_creating(path, O_APPEND, DEFFILEMODE), path,
                                       WriterOptions{.sync_name = true});
}

bool is_device(const std::string& path) {
  const mode_t type = type_at(path);
  if (type == S_IFREG) return inherited_descriptor(path).has_value();
  return type != 0 && type != S_IFDIR;
}

}  // namespace howdah::local
