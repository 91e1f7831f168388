#include "ops/write/single.h"

#include <poll.h>
#include <sys/stat.h>

#include <utility>

#include "base/workload.h"
#include "ops/messages/input.h"
#include "ops/write/session.h"
#include "store/facet.h"

namespace howdah::writing {
namespace {

/// Small enough to be still in the processor's cache when the writer reads it.
constexpr std::size_t read_size = std::size_t{256} << 10U;
/// When input pauses this long, readers get to see what was appended.
constexpr Duration quiet_time{200};
/// Where that commits an object.
constexpr Duration costly_quiet_time{1000};
constexpr std::string_view input_name = "standard input";

void expect_file(int fd) {
  struct stat status{};
  if (::fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) workload.bytes.expect(status.st_size);
}

/// Moves all of a descriptor into one file.
class InputWriter {
 public:
  InputWriter(const Resolver& resolve, const WriteOptions& options, int fd, const Message& headers)
      : options_(&options),
        headers_(&headers),
        mode_(options.mode.value_or(WriteMode::append)),
        targets_(resolve, options.path),
        fd_(fd) {}

  WriteResult run(const OnBytes& on_bytes) {
    widen_pipe(fd_);
    expect_file(fd_);
    const Result<void> done = attempt([&] {
      open();
      transfer(on_bytes);
      if (bytes_ == 0) refuse_to_empty();
      writer_->write(options_->separator);
      writer_->commit();
    });
    if (done) return result(WriteStatus::written, bytes_ + options_->separator.size());
    if (failed_with(done, ErrorCode::already_exists) && options_->if_exists == IfExists::skip) {
      discard_input();
      return result(WriteStatus::skipped, 0);
    }
    if (mode_ != WriteMode::append || bytes_ == 0) throw Error(done.error());
    throw after_partial_append(done.error());
  }

 private:
  void open() {
    const bool needs_free_name = targets_.counts() && mode_ != WriteMode::overwrite;
    Result<void> opened;
    do {
      target_ = targets_.next(*headers_, needs_free_name);
      opened = attempt([&] { open_target(needs_free_name); });
    } while (needs_free_name && failed_with(opened, ErrorCode::already_exists));
    unwrap(std::move(opened));
  }

  void open_target(bool must_be_new) {
    Store& store = *target_->location.store;
    const std::string& path = target_->location.path;
    if (mode_ != WriteMode::append) {
      writer_ = create_staged(store, path, {.replace = mode_ == WriteMode::overwrite});
      return;
    }
    refuse_if_input(*target_, fd_);
    // Creating claims the name. Dropping that writer would remove the file, so another appends.
    if (must_be_new) store.create(path, {.appendable = true})->commit();
    writer_ = store.append(path);
  }

  void transfer(const OnBytes& on_bytes) {
    while (true) {
      const bool has_news = mode_ == WriteMode::append && bytes_ > 0;
      if (has_news && !input_arrives_soon()) writer_->flush();
      const std::size_t count = read();
      if (count == 0) return;
      bytes_ += count;
      workload.bytes.advance(count);
      writer_->write({buffer_.data(), count});
      if (on_bytes) on_bytes(count);
    }
  }

  bool input_arrives_soon() {
    const Location& file = target_->location;
    const Duration pause =
        capabilities_at(*file.store, file.path).cheap_sync ? quiet_time : costly_quiet_time;
    waiting_for_input_ = true;
    const bool ready = wait_ready(fd_, POLLIN, Clock::now() + pause) != 0;
    waiting_for_input_ = false;
    return ready;
  }

  std::size_t read() {
    waiting_for_input_ = true;
    const std::size_t count = read_some(fd_, buffer_, input_name);
    waiting_for_input_ = false;
    return count;
  }

  /// Empty input may be a producer that died.
  void refuse_to_empty() const {
    if (mode_ != WriteMode::overwrite || options_->allow_empty) return;
    Store& store = *target_->location.store;
    Result<Entry> old = store.stat(store.follow_link(target_->location.path)).result();
    if (failed_with(old, ErrorCode::not_found) || unwrap(std::move(old)).size == 0) return;
    fail(ErrorCode::bad_input,
         "{}: the input is empty, so the file is left as it was; --allow-empty replaces it",
         target_->url);
  }

  /// Spares the producer the broken pipe that would fail its job.
  void discard_input() {
    if (!is_pipe(fd_)) return;
    while (read() > 0) {
    }
  }

  /// If the writer is sound, closes the file with all that was read. Says what the file holds.
  Error after_partial_append(const Error& cause) {
    const CleanupScope cleanup;
    const bool kept = waiting_for_input_ && attempt([&] { writer_->commit(); });
    return {cause.code(),
            fmt::format("{}; {} {} bytes of the input were appended to {}", cause.message(),
                        kept ? "the first" : "up to", bytes_, target_->url),
            cause.remote_type(), cause.trace()};
  }

  [[nodiscard]] WriteResult result(WriteStatus status, std::uint64_t bytes) const {
    return Outcome{.status = status, .target = target_.get(), .bytes = bytes}.result();
  }

  const WriteOptions* options_;
  const Message* headers_;
  WriteMode mode_;
  Targets targets_;
  int fd_;
  std::string buffer_ = std::string(read_size, '\0');
  TargetPtr target_;
  std::unique_ptr<Writer> writer_;
  std::uint64_t bytes_ = 0;
  bool waiting_for_input_ = false;
};

}  // namespace

WriteResult write_body(const Resolver& resolve, const WriteOptions& options, std::string_view body,
                       const OnBytes& on_bytes, const Message& headers) {
  if (!options.body_from.empty() && !body.empty()) {
    fail(ErrorCode::usage, "there is both a body and a file to take it from; give one");
  }
  WriteResult result;
  Session session(resolve, options, {.templated = false, .on_bytes = on_bytes},
                  [&](const Outcome& outcome) { result = outcome.result(); });
  session.add(headers, body, options, {});
  const Result<void> closed = attempt([&] { session.close(); });
  if (result.error) throw Error(*result.error);
  // A body that was written is reported, even if cancellation came meanwhile.
  if (result.target.empty()) unwrap(closed);
  return result;
}

WriteResult write_input(const Resolver& resolve, const WriteOptions& options, int fd,
                        const OnBytes& on_bytes, const Message& headers) {
  if (!options.body_from.empty()) return write_body(resolve, options, {}, on_bytes, headers);
  check_options(options, false);
  return InputWriter(resolve, options, fd, headers).run(on_bytes);
}

}  // namespace howdah::writing
