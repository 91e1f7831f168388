#pragma once

#include <curl/curl.h>

#include <memory>
#include <mutex>
#include <vector>

#include "net/http.h"

namespace howdah::net {

/// What makes one request at a time, and keeps its connections.
struct Handle {
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(),
                                                              curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
};

/// The handles that are not in use. Thread-safe.
class HandlePool {
 public:
  Handle take();
  void give_back(Handle handle);

 private:
  std::mutex mutex_;
  std::vector<Handle> idle_;
};

struct ExchangeKind {
  /// The timeout is for all of it, and not for each silence.
  bool is_timed_whole = false;
  bool is_upload = false;
  /// Of an upload, if known.
  std::optional<std::uint64_t> length;
};

/// `handles` and `options` must outlive the exchange.
std::unique_ptr<HttpExchange> start_exchange(HandlePool& handles, const HttpOptions& options,
                                             const HttpRequest& request, const ExchangeKind& kind);

}  // namespace howdah::net
