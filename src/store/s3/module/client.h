#pragma once

#include <aws/s3/S3Client.h>

#include <memory>
#include <mutex>
#include <type_traits>

#include "store/s3/s3_module.h"

namespace howdah::s3 {

/// The status of the reply that this thread is receiving.
long current_status();

/// The SDK's client for one bucket, with its failures as ours. Thread-safe.
class Client {
 public:
  /// Starts the SDK, and finds the credentials or throws.
  explicit Client(Settings settings);

  [[nodiscard]] const Settings& settings() const { return settings_; }

  /// Sends `request` to the bucket by `call`, a member of S3Client, once.
  template <class Call, class Request>
  auto send(Call call, Request& request) {
    request.SetBucket(settings_.bucket);
    auto outcome = std::invoke(call, *current(), request);
    using Value = std::remove_cvref_t<decltype(outcome.GetResult())>;
    if (outcome.IsSuccess()) return object::Reply<Value>(outcome.GetResultWithOwnership());
    return object::Reply<Value>(std::unexpect, examine(outcome.GetError()));
  }

 private:
  std::shared_ptr<Aws::S3::S3Client> current();
  void connect_to(const std::string& region);
  object::Failure examine(const Aws::S3::S3Error& error);

  Settings settings_;
  std::shared_ptr<Aws::Auth::AWSCredentialsProvider> credentials_;
  std::mutex mutex_;
  std::string region_;
  std::shared_ptr<Aws::S3::S3Client> client_;
};

/// For an error with this name and message. `status` is 0 for one key of a batch.
object::Failure failure_of(int status, const std::string& name, const std::string& message);

}  // namespace howdah::s3
