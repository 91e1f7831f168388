#pragma once

#include <memory>
#include <optional>
#include <thread>
#include <type_traits>

#include "base/cancel.h"
#include "base/error.h"

namespace howdah {

/// Runs a library call that can be neither timed out nor cancelled, on a thread that can be left
/// behind; so `work` must own all that it uses. Throws `late` at the deadline.
template <class Work>
std::invoke_result_t<Work> run_detached(Deadline deadline, const Error& late, Work work) {
  struct Shared {
    std::mutex mutex;
    std::condition_variable_any done;
    std::optional<Result<std::invoke_result_t<Work>>> result;
  };
  const auto shared = std::make_shared<Shared>();
  std::thread thread([shared, work = std::move(work)]() mutable {
    auto result = attempt(std::move(work));
    const std::scoped_lock lock(shared->mutex);
    shared->result.emplace(std::move(result));
    shared->done.notify_all();
  });
  const auto waited = attempt([&] {
    std::unique_lock lock(shared->mutex);
    if (!wait_until(shared->done, lock, deadline, [&] { return shared->result.has_value(); })) {
      throw Error(late);
    }
  });
  if (!waited) {
    thread.detach();
    throw Error(waited.error());
  }
  thread.join();
  return unwrap(*std::move(shared->result));
}

}  // namespace howdah
