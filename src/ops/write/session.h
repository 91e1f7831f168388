#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "ops/write/queue.h"

namespace howdah::writing {

/// What the caller wants back with a message's outcome.
struct Receipt {
  std::size_t line = 0;
  std::string_view headers;
  std::string_view original;
};

struct Outcome {
  Receipt receipt;
  WriteStatus status = WriteStatus::written;
  /// Null for a message that was never to be written.
  const Target* target = nullptr;
  const Error* error = nullptr;
  std::uint64_t bytes = 0;

  [[nodiscard]] WriteResult result() const;
};

struct SessionOptions {
  bool stop_on_error = false;
  /// What the messages are read from.
  int input_fd = -1;
  /// Whether `body_from` is a template.
  bool templated = true;
  OnBytes on_bytes;
};

/// Throws `usage` if the options contradict each other.
void check_options(const WriteOptions& options, bool has_messages);

/// Takes messages, and reports each in their order once its bytes are safe. A message that was
/// dropped unwritten, after a failure or cancellation, gets no report. For one thread at a time.
class Session {
 public:
  using Reporter = std::function<void(const Outcome&)>;

  /// `path` and `body_from` come from `options`, and the rest with each message.
  Session(Resolver resolve, const WriteOptions& options, const SessionOptions& session,
          Reporter report);

  /// Whatever is wrong with the message comes as its outcome. Call `advance` after every few.
  void add(const Message& message, std::string_view body, const WriteOptions& options,
           const Receipt& receipt);
  /// Keeps the place of a message that is not to be written: `failed` with `error`, else `skipped`.
  void add_unwritten(std::optional<Error> error, const Receipt& receipt);

  /// Reports what is done. As `StepQueue::advance`, it gives the time to be called again.
  Deadline advance();
  [[nodiscard]] const Waker& waker() const { return queue_.waker(); }
  [[nodiscard]] bool full() const;
  /// Whether a failure has ended the run, so that no message should be added.
  [[nodiscard]] bool stopped() const { return runner_.stopped(); }

  /// Called before each wait, so that reports need not wait too.
  std::function<void()> before_wait = [] {};

  void wait_for_room();
  /// Waits until every message is reported.
  void flush();
  /// Flushes and closes the files. If that throws, it has done as `abandon` does.
  void close();
  /// After an error or cancellation: starts nothing new, and reports all that was written.
  void abandon() noexcept;

 private:
  struct Slot {
    std::shared_ptr<Delivery> delivery;
    TargetPtr target;
    std::size_t line;
    std::size_t bytes;
    std::uint32_t headers_size;
    std::uint32_t original_size;
  };

  void submit(const Message& message, std::string_view body, const WriteOptions& options,
              const Receipt& receipt);
  std::optional<Location> source_of(const Message& message);
  void remember(std::shared_ptr<Delivery> delivery, TargetPtr target, std::size_t bytes,
                const Receipt& receipt);
  [[nodiscard]] std::size_t remembered_bytes() const;
  void report_done();
  void wait_until(const std::function<bool()>& done);

  Resolver resolve_;
  Reporter report_;
  Targets targets_;
  bool counts_;
  std::optional<Template> source_template_;
  std::string source_text_;
  std::uint64_t next_number_ = 0;
  std::deque<Slot> slots_;
  /// The slots' receipts, from `receipts_start_` on.
  std::string receipts_;
  std::size_t receipts_start_ = 0;
  StepRunner runner_;
  StepQueue queue_;
};

}  // namespace howdah::writing
