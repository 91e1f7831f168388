#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>

#include "base/future.h"
#include "ops/messages/input.h"
#include "ops/messages/router.h"

namespace howdah {

/// Runs an operation for each message of an input, as it arrives. Results come out in input order,
/// and without waiting for more input. Everything here runs on the caller's thread.
///
/// What an operation throws or fails with goes to the router: `not_found` as a missing path, any
/// other error as a failure. However the run ends, the calls in flight are waited for and reported.
class MessagePipeline {
 public:
  /// Prints what a finished call did. It also runs after cancellation, so it starts nothing.
  using Reply = std::move_only_function<void(const Message&)>;
  using Start = std::function<Future<Reply>(const Message&)>;

  MessagePipeline(LineInput& input, MessageRouter& router) : input_(&input), router_(&router) {}

  /// One message at a time: `handle` does the work and prints its results.
  void run_each(const std::function<void(const Message&)>& handle);

  /// Up to `window` messages at a time: `start` begins the work, and must copy what it keeps of the
  /// message. It may instead call `drain`, do and print the work itself, and return `{}`.
  void run(std::size_t window, const Start& start);

  /// Waits for the messages in flight and reports them.
  void drain();

 private:
  struct Pending {
    Message message;
    Future<Reply> reply;
  };
  /// What completing threads touch.
  struct Signals {
    Waker finished;
    std::atomic<bool> failed = false;
  };

  void read_all(std::size_t window, const Start& start);
  void begin(std::string_view line, const Start& start);
  Future<Reply> watch(Future<Reply> call);
  void report_oldest();
  void report_finished();
  void settle();

  LineInput* input_;
  MessageRouter* router_;
  std::deque<Pending> pending_;
  std::size_t pending_bytes_ = 0;
  bool settling_ = false;
  std::shared_ptr<Signals> signals_ = std::make_shared<Signals>();
};

}  // namespace howdah
