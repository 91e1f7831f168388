#include "hadoop/namenode/namenode_channel.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <list>
#include <ranges>

#include "hadoop/rpc/remote_error.h"
#include "hadoop/wire/arena.h"
#include "namenode.upb.h"

namespace howdah::hadoop {
namespace {

/// Of the methods that Hadoop marks ReadOnly and coordinated, those that are worth keeping from
/// the active NameNode.
bool suits_observer(const Method& method) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"getFileInfo", "getListing", "getBatchedListing", "getBlockLocations", "getFileLinkInfo",
       "getContentSummary", "getSnapshottableDirListing"});
  return std::ranges::contains(names, method.name);
}

/// Whether an observer's reply is about the path, so that the active would say the same.
bool is_answer(const Result<std::string>& reply) {
  using enum ErrorCode;
  return reply || std::ranges::contains(std::array{not_found, not_a_directory, is_a_directory,
                                                   permission_denied, cancelled},
                                        reply.error().code());
}

/// Whether the observer would fail other reads too: it is gone, behind, or an observer no more.
bool is_unfit(const Error& error) {
  return error.lost_connection() || error.code() == ErrorCode::authentication ||
         is_remote(error, "StandbyException") || is_remote(error, "RetriableException");
}

bool says_observer(Result<std::string> reply) {
  constexpr std::int32_t observer = 3;
  return attempt([&] {
           const std::string bytes = unwrap(std::move(reply));
           const Arena arena;
           return wire_StateReply_state(arena.parse(wire_StateReply_parse_ex, bytes)) == observer;
         })
      .value_or(false);
}

struct Read {
  Method method;
  std::string request;
  std::stop_token caller;
  /// It must see what had been changed by then.
  Deadline as_of;
  Promise<std::string> reply;
};

}  // namespace

/// Holds reads back until it knows an observer and the active NameNode's state, both of which it
/// asks for at once. Any number of reads share one `msync`.
class NameNodeChannel::ObserverReads : public std::enable_shared_from_this<ObserverReads> {
 public:
  ObserverReads(std::shared_ptr<RpcChannel> active, RpcChannelOptions rpc,
                const ObserverOptions& options)
      : options_(options), state_(rpc.connection.state), active_(std::move(active)) {
    if (options.reached != ObserverOptions::Reached::directly) return;
    rpc.connection.connect_timeout = std::min(rpc.connection.connect_timeout, options.timeout);
    rpc.connection.call_timeout = std::min(rpc.connection.call_timeout, options.timeout);
    rpc.retries = 0;
    rpc.hands_back_refusals = true;
    for (const net::Endpoint& server : std::exchange(rpc.servers, {})) {
      rpc.servers = {server};
      servers_.emplace_back(rpc);
    }
  }

  [[nodiscard]] bool is_wanted() const { return wanted_; }
  void leave() { wanted_ = false; }

  void stop() {
    for (RpcChannel& server : servers_) server.stop();
    active_->stop();
  }

  void catch_up() {
    const std::scoped_lock lock(mutex_);
    required_ = Clock::now();
  }

  Future<std::string> read(const Method& method, std::string_view request) {
    Read read{.method = method, .request = std::string(request), .caller = current_stop_token()};
    auto reply = read.reply.future();
    std::unique_lock lock(mutex_);
    if (options_.sync_period) required_ = std::max(required_, Clock::now() - *options_.sync_period);
    read.as_of = required_;
    waiting_.push_back(std::move(read));
    advance(std::move(lock));
    return reply;
  }

 private:
  /// Sends the reads that need wait no longer, and asks for what the others are waiting for.
  void advance(std::unique_lock<std::mutex> lock) {
    const Deadline now = Clock::now();
    const bool search = observers_.empty() && probes_ == 0 && !servers_.empty() &&
                        now >= next_search_ && !waiting_.empty();
    if (search) probes_ = servers_.size();
    // Only the first search is waited for.
    const bool searching = probes_ > 0 && !searched_;
    const bool routed =
        options_.reached == ObserverOptions::Reached::through_routers || state_->is_federated();
    const bool active_only = !wanted_ || (observers_.empty() && !searching && !routed);

    std::list<Read> ready;
    while (!waiting_.empty() &&
           (active_only || (!searching && waiting_.front().as_of <= synced_as_of_))) {
      ready.splice(ready.end(), waiting_, waiting_.begin());
    }
    const bool sync = !syncing_ && !waiting_.empty() && waiting_.back().as_of > synced_as_of_;
    syncing_ = syncing_ || sync;
    RpcChannel* observer = observers_.empty() ? nullptr : observers_.front();
    lock.unlock();

    if (sync) start_sync();
    if (search) start_search();
    for (Read& read : ready) {
      if (!active_only && observer != nullptr && state_->has_transaction()) {
        ask_observer(*observer, std::move(read));
      } else {
        read.method.carries_state = !active_only && state_->is_federated();
        ask_active(std::move(read));
      }
    }
  }

  /// Runs `step(*this, reply)` when `call` ends, unless this object has ended first.
  template <class Step>
  void after(Future<std::string> call, Step step) {
    call.then([weak = weak_from_this(), step = std::move(step)](Result<std::string> reply) mutable {
      if (const auto self = weak.lock()) step(*self, std::move(reply));
    });
  }

  void start_sync() {
    const CancelScope shared({});
    const Deadline sent = Clock::now();
    after(active_->call({.name = "msync", .urgent = true}, {}),
          [sent](ObserverReads& self, const Result<std::string>& reply) {
            self.on_synced(sent, reply);
          });
  }

  void on_synced(Deadline sent, const Result<std::string>& reply) {
    std::unique_lock lock(mutex_);
    syncing_ = false;
    if (reply) {
      synced_as_of_ = sent;
      return advance(std::move(lock));
    }
    // Without the active's state an observer may be stale, even if it is all that is left.
    if (failed_with(reply, ErrorCode::unsupported)) leave();
    std::list<Read> reads = std::exchange(waiting_, {});
    lock.unlock();
    for (Read& read : reads) ask_active(std::move(read));
  }

  void start_search() {
    const CancelScope shared({});
    for (RpcChannel& server : servers_) {
      after(server.call({.name = "getHAServiceState"}, {}),
            [&server](ObserverReads& self, Result<std::string> reply) {
              self.on_probed(server, says_observer(std::move(reply)));
            });
    }
  }

  void on_probed(RpcChannel& server, bool is_observer) {
    std::unique_lock lock(mutex_);
    if (is_observer) observers_.push_back(&server);
    if (--probes_ == 0 || is_observer) searched_ = true;
    next_search_ = Clock::now() + options_.search_period;
    advance(std::move(lock));
  }

  void ask_observer(RpcChannel& observer, Read read) {
    const CancelScope scope(read.caller);
    Method method = read.method;
    method.carries_state = true;
    auto call = observer.call(method, read.request);
    after(std::move(call), [&observer, read = std::move(read)](ObserverReads& self,
                                                               Result<std::string> reply) mutable {
      if (is_answer(reply)) return read.reply.set(std::move(reply));
      if (is_unfit(reply.error())) self.forget(observer);
      self.ask_active(std::move(read));
    });
  }

  void forget(RpcChannel& observer) {
    const std::scoped_lock lock(mutex_);
    std::erase(observers_, &observer);
    next_search_ = Clock::now() + options_.search_period;
  }

  void ask_active(Read read) {
    const CancelScope scope(read.caller);
    active_->call(read.method, read.request)
        .then([promise = std::move(read.reply)](Result<std::string> reply) mutable {
          promise.set(std::move(reply));
        });
  }

  const ObserverOptions options_;
  const std::shared_ptr<const SeenState> state_;
  const std::shared_ptr<RpcChannel> active_;
  /// A channel to each server alone.
  std::list<RpcChannel> servers_;
  std::atomic<bool> wanted_ = true;

  std::mutex mutex_;  // Guards the rest.
  /// In the order of `as_of`.
  std::list<Read> waiting_;
  Deadline required_ = Clock::now();
  /// When the last `msync` that was answered had been sent.
  Deadline synced_as_of_ = Deadline::min();
  bool syncing_ = false;
  /// The quickest to answer first.
  std::vector<RpcChannel*> observers_;
  std::size_t probes_ = 0;
  bool searched_ = false;
  Deadline next_search_;
};

NameNodeChannel::NameNodeChannel(RpcChannelOptions options, const ObserverOptions& observers) {
  const bool wanted = observers.reached != ObserverOptions::Reached::never;
  if (wanted) options.connection.state = std::make_shared<SeenState>();
  active_ = std::make_shared<RpcChannel>(options);
  if (wanted) reads_ = std::make_shared<ObserverReads>(active_, std::move(options), observers);
}

// A thread that is handing over a reply shares `reads_`. Left as its last owner, it would close the
// connections while the process exits, and Kerberos and OpenSSL are torn down.
NameNodeChannel::~NameNodeChannel() {
  if (reads_) reads_->stop();
}

Future<std::string> NameNodeChannel::call(const Method& method, std::string_view request) {
  if (reads_ && reads_->is_wanted() && suits_observer(method)) return reads_->read(method, request);
  // It carries no state, so an observer that it meets on the way refuses it.
  return active_->call(method, request);
}

void NameNodeChannel::catch_up() {
  if (reads_) reads_->catch_up();
}

void NameNodeChannel::leave_observers() {
  if (reads_) reads_->leave();
}

}  // namespace howdah::hadoop
