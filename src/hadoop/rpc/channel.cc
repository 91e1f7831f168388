#include "hadoop/rpc/channel.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <optional>

#include "base/backoff.h"
#include "base/log.h"
#include "base/random.h"
#include "hadoop/auth/token_refusals.h"
#include "hadoop/rpc/awaited.h"
#include "hadoop/rpc/remote_error.h"

namespace howdah::hadoop {
namespace {

using namespace std::chrono_literals;

/// A lone server is tried again only when an open connection broke: servers drop idle ones, and
/// asking again is how a lost reply is settled.
constexpr unsigned max_reconnects = 2;

/// Once the channel has waited in vain, new calls fail at once for this long, so that the clean-up
/// after a failure does not sit through the same wait again.
constexpr auto outage_memory = 1s;

/// After this, a caller leaves the wait for its reply to the channel's thread.
constexpr auto longest_loan = 100ms;

struct Call {
  Method method;
  std::string request;
  std::stop_token caller;
  Promise<std::string> reply;
  Backoff patience;
  std::int32_t id = -1;
  int times_sent = 0;
  Deadline last_sent;
  /// When a copy was first sent that was never answered, and so may have acted.
  std::optional<Deadline> unanswered_since;
  Deadline not_before;
  unsigned failovers = 0;
  unsigned retries = 0;
};

/// Calls move between lists by splicing, which keeps their order and never copies.
using Calls = std::list<Call>;

}  // namespace

/// The state machine. Everything but `submit` and `current_server` runs on the channel's thread.
/// Only while that is idle can a caller borrow the connection, for one call: see AwaitedCalls.
class RpcChannel::Loop {
 public:
  explicit Loop(RpcChannelOptions options)
      : options_(std::move(options)),
        window_(options_.window),
        failures_(options_.servers.size()),
        refusals_(options_.servers.size(), options_.connection.security.token.has_value()) {}

  Future<std::string> submit(const Method& method, std::string_view request) {
    Calls one;
    one.push_back({.method = method,
                   .request = std::string(request),
                   .caller = current_stop_token(),
                   .patience = Backoff(10ms, 15s, options_.patience)});
    auto reply = one.front().reply.future();
    if (AwaitedCalls::here() && borrow_for(one)) return reply;
    const std::scoped_lock lock(mutex_);
    if (stopped_) return reply;
    if (submitted_.empty()) (is_lent_ ? borrower_waker_ : waker_).wake();
    submitted_.splice(submitted_.end(), one);
    return reply;
  }

  [[nodiscard]] std::size_t current_server() const { return server_; }

  void run(const std::stop_token& stop) {
    const CancelScope scope(stop);
    std::unique_lock turn(turn_);
    while (!stop.stop_requested()) {
      const Result<void> taken = attempt([&] {
        if (is_idle() && !has_submitted()) rest(turn);
        take_turn();
      });
      if (!taken && !stop.stop_requested()) on_connection_failure(taken.error());
    }
    {
      const std::scoped_lock lock(mutex_);
      stopped_ = true;
    }
    take_submitted();
    for (Calls* calls : {&in_flight_, &paused_, &queued_}) calls->clear();
  }

 private:
  [[nodiscard]] bool is_idle() const {
    return connection_ && !turned_away_ && in_flight_.empty() && queued_.empty() && paused_.empty();
  }

  /// A wake-up for them may have been used up by the last wait.
  bool has_submitted() {
    const std::scoped_lock lock(mutex_);
    return !submitted_.empty();
  }

  /// Waits for calls without watching the socket, so that a borrower's reply wakes only that.
  void rest(std::unique_lock<std::mutex>& turn) {
    const Deadline until = next_deadline();
    turn.unlock();
    const Result<int> woken = attempt([&] { return wait_ready(-1, 0, until, &waker_); });
    turn.lock();
    unwrap(woken);
    // If the server has hung up meanwhile, that must be seen before a call is put in doubt.
    if (connection_) receive_replies();
  }

  /// False if the call was not taken. It then stays in `one`.
  bool borrow_for(Calls& one) {
    const std::unique_lock turn(turn_, std::try_to_lock);
    if (!turn || !is_idle() || !set_lent(true)) return false;
    const Result<void> done = attempt([&] {
      receive_replies();
      queued_.splice(queued_.end(), one);
      send_queued();
      if (in_flight_.empty()) return;
      const Deadline until = std::min(reply_deadline(), Clock::now() + longest_loan);
      // Cancellation is for the wait on the Future to tell.
      if (attempt([&] { connection_->wait(until, borrower_waker_); })) receive_replies();
    });
    if (!done) on_connection_failure(done.error());
    if (!set_lent(false) || !is_idle()) waker_.wake();
    return one.empty();
  }

  /// False if other calls are waiting, or the channel has stopped. It is then not lent.
  bool set_lent(bool is_lent) {
    const std::scoped_lock lock(mutex_);
    const bool is_free = submitted_.empty() && !stopped_;
    is_lent_ = is_lent && is_free;
    return is_free;
  }

  void receive_replies() {
    while (auto reply = connection_->receive()) on_reply(*std::move(reply));
  }

  void take_turn() {
    take_submitted();
    resume_paused();
    if (!connection_ && Clock::now() >= connect_after_ && drop_unwanted()) {
      connection_.emplace(options_.servers[server_], options_.connection, client_id_);
      refusals_.clear();
    }
    if (!connection_) {
      wait_ready(-1, 0, next_deadline(), &waker_);
      return;
    }
    send_queued();
    if (!is_idle() && !(turned_away_ && in_flight_.empty())) {
      connection_->wait(next_deadline(), waker_);
      receive_replies();
    }

    const Deadline now = Clock::now();
    if (!in_flight_.empty()) {
      if (now >= reply_deadline()) connection_->fail_silent();
    } else if (turned_away_) {
      throw Error(*turned_away_);
    } else if (now >= last_used_ + options_.idle_timeout) {
      connection_.reset();
    }
  }

  [[nodiscard]] Deadline reply_deadline() const {
    return in_flight_.front().last_sent + options_.connection.call_timeout;
  }

  [[nodiscard]] Deadline next_deadline() const {
    Deadline next = no_deadline;
    if (connection_) {
      next = in_flight_.empty() ? last_used_ + options_.idle_timeout : reply_deadline();
    } else if (!queued_.empty()) {
      next = connect_after_;
    }
    for (const Call& call : paused_) next = std::min(next, call.not_before);
    return next;
  }

  void take_submitted() {
    const std::scoped_lock lock(mutex_);
    while (!submitted_.empty()) {
      queued_.splice(submitted_.front().method.urgent ? queued_.begin() : queued_.end(), submitted_,
                     submitted_.begin());
    }
  }

  void resume_paused() {
    for (auto call = paused_.begin(); call != paused_.end();) {
      const auto current = call++;
      if (current->not_before <= Clock::now()) queued_.splice(queued_.begin(), paused_, current);
    }
  }

  /// Ends the calls at the front of the queue that must not be sent; true if one remains.
  bool drop_unwanted() {
    while (!queued_.empty()) {
      const Call& call = queued_.front();
      if (call.caller.stop_requested()) {
        give_up(queued_, queued_.begin(), {ErrorCode::cancelled, "cancelled"});
      } else if (outage_ && Clock::now() < outage_ends_) {
        give_up(queued_, queued_.begin(), *outage_);
      } else if (server_may_have_forgotten(call)) {
        give_up(queued_, queued_.begin(),
                {ErrorCode::connection, "the NameNode keeps no record of the call any more"});
      } else {
        return true;
      }
    }
    return false;
  }

  /// The margin leaves time for a resent call to wait in the server's queue.
  [[nodiscard]] bool server_may_have_forgotten(const Call& call) const {
    return call.method.effect == Effect::at_most_once && call.unanswered_since &&
           Clock::now() - *call.unanswered_since >= options_.retry_cache_lifetime * 3 / 4;
  }

  void send_queued() {
    while (!turned_away_ && drop_unwanted() &&
           (in_flight_.size() + paused_.size() < window_ || queued_.front().method.urgent ||
            (queued_.front().times_sent > 0 && in_flight_.size() < window_))) {
      Call& call = queued_.front();
      // The retry cache ignores negative ids.
      if (call.times_sent == 0) call.id = static_cast<std::int32_t>(next_id_++ & 0x7fffffffU);
      connection_->queue(call.id, call.times_sent++, call.method.name, call.request,
                         call.method.carries_state);
      last_used_ = call.last_sent = Clock::now();
      in_flight_.splice(in_flight_.end(), queued_, queued_.begin());
    }
    connection_->flush();
  }

  void on_reply(RpcReply reply) {
    last_used_ = Clock::now();
    const auto call = std::ranges::find(in_flight_, reply.call_id, &Call::id);
    if (call == in_flight_.end()) {
      if (!reply.fatal) fail(ErrorCode::protocol, "the server answered a call that was not made");
      // The greeting was refused, so no call on this connection has run.
      if (!answered_) queued_.splice(queued_.begin(), in_flight_);
      throw std::move(reply.body).error();
    }
    answered_ = true;

    const bool is_final = reply.body || options_.hands_back_refusals;
    switch (is_final ? Remedy::none : remedy_for(reply.body.error())) {
      case Remedy::try_another_router:
        // The NameNode's retry cache may not know the call if it comes from another router.
        if (!call->unanswered_since) call->unanswered_since = call->last_sent;
        if (call->method.effect == Effect::at_most_once) {
          give_up(in_flight_, call, reply.body.error());
          break;
        }
        [[fallthrough]];
      case Remedy::try_another_server:
        // Calls still in flight may yet succeed here, so the connection is drained first.
        turned_away_ = reply.body.error();
        queued_.splice(queued_.begin(), in_flight_, call);
        break;
      case Remedy::try_later:
        pause(call, reply.body.error());
        if (reply.fatal) pause_the_rest(reply.body.error());
        break;
      case Remedy::none:
        failovers_in_a_row_ = 0;
        if (window_ < options_.window && ++replies_since_resize_ >= window_) resize(window_ + 1);
        // An error that ends the connection says nothing of what an earlier copy did.
        if (reply.fatal) {
          give_up(in_flight_, call, reply.body.error());
        } else {
          finish(in_flight_, call, std::move(reply.body));
        }
        break;
    }
    if (reply.fatal) fail(ErrorCode::connection, "the server closed the connection");
  }

  void pause(Calls::iterator call, const Error& cause) {
    // Calls that were sent together and refused together halve the window once.
    if (call->last_sent >= last_halved_) {
      resize(std::max<std::size_t>(1, window_ / 2));
      last_halved_ = Clock::now();
    }
    const auto delay = call->patience.next();
    if (!delay) return give_up(in_flight_, call, cause);
    log_line("will repeat {} after a pause: {}", call->method.name, cause.message());
    call->not_before = Clock::now() + *delay;
    paused_.splice(paused_.end(), in_flight_, call);
  }

  /// A server whose queue is full refuses one call and hangs up on the others. It is alive and
  /// active, so they spend their patience, and no failover.
  void pause_the_rest(const Error& cause) {
    while (!in_flight_.empty()) {
      Call& call = in_flight_.front();
      if (!call.unanswered_since) call.unanswered_since = call.last_sent;
      pause(in_flight_.begin(), cause);
    }
    was_shed_ = true;
  }

  void resize(std::size_t window) {
    window_ = window;
    replies_since_resize_ = 0;
  }

  /// Puts the calls in flight back in the queue, moves on to the next server, and ends the calls
  /// that have no attempt left.
  void on_connection_failure(const Error& cause) {
    const bool broke = connection_.has_value() && cause.code() == ErrorCode::connection;
    connection_.reset();
    answered_ = false;
    turned_away_.reset();
    for (Call& call : in_flight_) {
      if (!call.unanswered_since) call.unanswered_since = call.last_sent;
    }
    queued_.splice(queued_.begin(), in_flight_);
    if (std::exchange(was_shed_, false) || queued_.empty()) return;

    const bool is_refusal = refusals_.count(cause);
    if (refusals_.is_final()) return give_up_queued(refusals_.latest_or(cause));
    if (!is_refusal && !cause.lost_connection() && remedy_for(cause) == Remedy::none) {
      return give_up_queued(cause);
    }
    failures_[server_] =
        cause.lost_connection()
            ? cause.message()
            : fmt::format("{}: {}", options_.servers[server_].text(), cause.message());
    log_line("{}", failures_[server_]);
    server_ = (server_ + 1) % options_.servers.size();
    const unsigned lone_limit = broke ? max_reconnects : 0;
    const bool new_round =
        charge_queued(options_.servers.size() > 1 ? options_.max_failovers : lone_limit, cause);
    if (queued_.empty() && (options_.servers.size() > 1 || cause.code() == ErrorCode::timeout)) {
      outage_ = no_server_error(cause);
      outage_ends_ = Clock::now() + outage_memory;
    }
    if (!queued_.empty()) {
      log_line("{} {}",
               new_round || options_.servers.size() == 1 ? "retrying at" : "failing over to",
               options_.servers[server_].text());
    }
    if (new_round || queued_.empty()) {
      refusals_.clear();
      failovers_in_a_row_ = 0;
      connect_after_ = Clock::now() + (new_round ? options_.retry_interval : 0ms);
    } else {
      connect_after_ = Clock::now() + failover_pause();
    }
  }

  /// For a failure that neither a pause nor another server would mend.
  void give_up_queued(const Error& cause) {
    Calls failed = std::exchange(queued_, {});
    while (!failed.empty()) give_up(failed, failed.begin(), cause);
    refusals_.clear();
    failovers_in_a_row_ = 0;
  }

  /// Counts a failover against every queued call. True if one of them begins a `--retries` round.
  bool charge_queued(unsigned max_failovers, const Error& cause) {
    bool new_round = false;
    for (auto next = queued_.begin(); next != queued_.end();) {
      const auto call = next++;
      if (++call->failovers <= max_failovers) continue;
      call->failovers = 0;
      if (!refusals_.any() && ++call->retries <= options_.retries) {
        new_round = true;
      } else {
        give_up(queued_, call, no_server_error(cause));
      }
    }
    return new_round;
  }

  /// Nothing until every server has had its turn; then it doubles.
  Clock::duration failover_pause() {
    const std::size_t free_tries = std::max<std::size_t>(2, options_.servers.size());
    if (++failovers_in_a_row_ < free_tries) return {};
    const auto doublings = std::min<std::size_t>(failovers_in_a_row_ - free_tries + 1, 20);
    return with_jitter(std::min(options_.first_failover_pause * (Duration::rep{1} << doublings),
                                options_.longest_failover_pause));
  }

  [[nodiscard]] Error no_server_error(const Error& last) const {
    if (options_.servers.size() == 1) return last;
    std::string message = "no NameNode is active";
    for (const std::string& failure : failures_) {
      if (!failure.empty()) message += "; " + failure;
    }
    return refusals_.latest_or({last.lost_connection() ? last.code() : ErrorCode::connection,
                                std::move(message), last.remote_type(), last.trace()});
  }

  /// Ends a call that got no answer of its own.
  static void give_up(Calls& calls, Calls::iterator call, Error cause) {
    if (call->unanswered_since && call->method.effect != Effect::repeatable) {
      cause = Error(ErrorCode::outcome_unknown,
                    fmt::format("the reply to {} was lost, so it may or may not have happened "
                                "({}); check before trying again",
                                call->method.name, cause.message()),
                    cause.remote_type(), cause.trace());
    }
    finish(calls, call, std::unexpected(std::move(cause)));
  }

  static void finish(Calls& calls, Calls::iterator call, Result<std::string> result) {
    Promise<std::string> reply = std::move(call->reply);
    calls.erase(call);
    reply.set(std::move(result));
  }

  const RpcChannelOptions options_;
  const std::string client_id_ = random_bytes(16);
  const Waker waker_;
  const Waker borrower_waker_;
  std::atomic<std::size_t> server_ = 0;

  std::mutex mutex_;  // Guards the next three.
  Calls submitted_;
  bool stopped_ = false;
  bool is_lent_ = false;

  std::mutex turn_;  // Guards all the rest.
  Calls queued_;
  /// In the order sent.
  Calls in_flight_;
  /// Told to try later. They keep their place in the window, so that new calls do not take it.
  Calls paused_;
  std::uint32_t next_id_ = 0;
  std::size_t window_;
  std::size_t replies_since_resize_ = 0;
  Deadline last_halved_;

  std::optional<RpcConnection> connection_;
  bool answered_ = false;
  /// The connection is ending because the server is too busy.
  bool was_shed_ = false;
  /// Set once the connected server has said that it is not the active one.
  std::optional<Error> turned_away_;
  Deadline last_used_;
  Deadline connect_after_;
  std::size_t failovers_in_a_row_ = 0;
  /// The last failure of each server, for the message.
  std::vector<std::string> failures_;
  TokenRefusals refusals_;
  std::optional<Error> outage_;
  Deadline outage_ends_;
};

RpcChannel::RpcChannel(RpcChannelOptions options)
    : loop_(std::make_shared<Loop>(std::move(options))) {}

RpcChannel::~RpcChannel() { stop(); }

void RpcChannel::stop() {
  std::call_once(started_, [] {});
  if (!thread_.joinable()) return;
  thread_.request_stop();
  // A continuation may hold the last reference to the channel's owner.
  thread_.get_id() == std::this_thread::get_id() ? thread_.detach() : thread_.join();
}

Future<std::string> RpcChannel::call(const Method& method, std::string_view request) {
  std::call_once(started_, [this] {
    thread_ = std::jthread([loop = loop_](const std::stop_token& stop) { loop->run(stop); });
  });
  return loop_->submit(method, request);
}

std::size_t RpcChannel::current_server() const { return loop_->current_server(); }

}  // namespace howdah::hadoop
