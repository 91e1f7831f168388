#include <gtest/gtest.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <latch>

#include "base/descriptor.h"
#include "base/fork.h"
#include "base/future.h"
#include "base/worker_pool.h"

namespace howdah {
namespace {

using namespace std::chrono_literals;

/// Runs `work` and cancels it once it has had time to block.
Result<void> cancelled_while(const std::function<void()>& work) {
  std::stop_source stop;
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(20ms);
    stop.request_stop();
  });
  const CancelScope scope(stop.get_token());
  return attempt(work);
}

TEST(Future, DroppedPromiseCompletesAsCancelled) {
  Future<int> future = Promise<int>().future();
  EXPECT_TRUE(failed_with(future.result(), ErrorCode::cancelled));
}

TEST(Future, ChainsAndMapsValuesAndErrors) {
  Promise<int> first;
  auto doubled = first.future().chain(
      [](Result<int> value) { return Future<int>(Result<int>(2 * unwrap(std::move(value)))); });
  auto refused = doubled.map(
      [](Result<int> value) { fail(ErrorCode::limit, "{}", unwrap(std::move(value))); });
  EXPECT_FALSE(refused.ready());
  first.set(21);
  EXPECT_EQ(refused.result().error().message(), "42");
}

TEST(Cancellation, WakesEveryKindOfWait) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const Descriptor out(ends[0]);
  const Descriptor in(ends[1]);
  Promise<void> never;
  std::string buffer(1 << 20, 'x');
  const std::vector<std::function<void()>> waits = {
      [] { sleep_for(1h); },
      [&] { never.future().get(); },
      [&] { read_some(out.get(), buffer, "pipe"); },
      [&] { write_all(in.get(), buffer, "pipe"); },
      [] { WorkerPool(1).submit([] { sleep_for(1h); }).get(); },
      [] {
        const CleanupScope cleanup(10ms);
        sleep_for(1h);
      }};
  for (const auto& work : waits) {
    EXPECT_TRUE(failed_with(cancelled_while(work), ErrorCode::cancelled));
  }
}

TEST(Cancellation, CleanupFinishesWithinItsGrace) {
  EXPECT_TRUE(cancelled_while([] {
    const CleanupScope cleanup(1h);
    sleep_for(60ms);
  }));
}

TEST(WorkerPool, RunsTasksSideBySide) {
  std::latch all_running(4);
  WorkerPool pool(4);
  std::vector<Future<int>> tasks;
  tasks.reserve(4);
  for (int i = 0; i < 4; ++i) {
    tasks.push_back(pool.submit([&, i] {
      all_running.arrive_and_wait();
      return i;
    }));
  }
  for (int i = 0; i < 4; ++i) EXPECT_EQ(tasks[i].get(), i);
}

TEST(PerProcess, ChildStartsAfresh) {
  PerProcess<int> value;
  value.get(1) = 2;
  const pid_t child = ::fork();
  if (child == 0) ::_exit(value.get(7));
  int status = 0;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), 7);
  EXPECT_EQ(value.get(1), 2);
}

}  // namespace
}  // namespace howdah
