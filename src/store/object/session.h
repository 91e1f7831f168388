#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/backoff.h"
#include "base/worker_pool.h"
#include "store/object/object_store.h"

namespace howdah::object {

struct Settings {
  /// What printed paths start with.
  std::string prefix;
  std::size_t page_size = 0;
  /// The most requests for metadata at once.
  std::size_t concurrency = 0;
  /// How long a request is repeated while the server asks for a slower pace.
  Duration patience{};
  unsigned retries = 0;
  Duration retry_interval{};
};

/// Decides whether one request is sent again.
class Attempts {
 public:
  explicit Attempts(const Settings& settings);

  /// Pauses and says yes, or says no at once.
  bool again_after(const Failure& failure);

 private:
  const Settings* settings_;
  Backoff throttled_;
  /// While throttled, with the longer pauses that the server asked for.
  Clock::duration paused_{};
  unsigned quick_ = 0;
  unsigned asked_for_ = 0;
};

/// Where a write stands after it was sent.
struct Written {
  /// The new version, or `changed` if the condition did not hold.
  Result<std::string> version;
  /// The object that showed a lost reply to be a success. Others may have added to it since.
  std::optional<Object> found;
};

/// One process's use of a bucket: the one place where requests are repeated, and the threads that
/// metadata calls run on. Its errors name the key as a path. Thread-safe.
class Session {
 public:
  Session(Settings settings, Connect connect);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] std::string url(std::string_view key) const;
  [[nodiscard]] Error error(ErrorCode code, std::string_view key, std::string_view cause) const;
  [[nodiscard]] Error missing(std::string_view key) const;

  Bucket& bucket();
  Hierarchy* hierarchy();

  /// For a request that does no harm if it takes effect twice.
  template <class Request>
  auto repeat(std::string_view key, const Request& request)
      -> Result<typename std::invoke_result_t<Request>::value_type> {
    for (Attempts attempts(settings_);;) {
      throw_if_cancelled();
      auto reply = request();
      if (reply || !attempts.again_after(reply.error())) {
        return std::move(reply).transform_error(
            [&](const Failure& failure) { return failure.error.about(url(key)); });
      }
    }
  }

  /// For a request that puts an object with `stamp` at `key`, by which a lost reply is settled.
  /// What cannot be settled is `outcome_unknown`; after any other error nothing was written.
  Written write(const std::string& key, std::string_view stamp,
                const std::function<Reply<std::string>()>& request);

  /// None if it is not there.
  std::optional<Object> head(const std::string& key);
  /// A missing directory gives an empty page, and a missing bucket an error.
  Listing list(const ListRequest& request);
  /// Up to `count` keys that start with `prefix`. There are fewer only if there are no more.
  Listing first_keys(const std::string& prefix, std::size_t count);

  /// Runs `task` on the session's threads, cancelled with the calling thread or the session.
  template <class Task>
  auto submit(Task task) {
    return pool_->submit([task = std::move(task), caller = current_stop_token()]() mutable {
      const std::stop_source either;
      const auto stop = [&] { either.request_stop(); };
      const std::stop_callback with_caller(caller, stop);
      const std::stop_callback with_session(current_stop_token(), stop);
      const CancelScope scope(either.get_token());
      throw_if_cancelled();
      return task();
    });
  }

  /// Cancels the tasks and waits for them. Call it before destroying what they use.
  void stop() { owned_pool_.reset(); }

 private:
  Settings settings_;
  Connect connect_;
  std::mutex mutex_;
  std::unique_ptr<Bucket> bucket_;
  std::optional<Hierarchy*> hierarchy_;
  std::unique_ptr<WorkerPool> owned_pool_;
  /// Unlike its owner, it stays set while the pool is being stopped, and its tasks may add others.
  WorkerPool* pool_ = owned_pool_.get();
};

/// How long a change that was sent may take to be answered, once its caller is cancelled.
inline constexpr Duration change_grace{2000};

/// A pool that outlasts the cancellation of the thread that makes it.
std::unique_ptr<WorkerPool> make_lasting_pool(std::size_t threads);

inline bool is_empty(const Listing& listing) {
  return listing.objects.empty() && listing.prefixes.empty();
}

}  // namespace howdah::object
