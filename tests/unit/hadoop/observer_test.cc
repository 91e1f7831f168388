#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "hadoop/namenode/namenode.h"
#include "support/errors.h"
#include "unit/hadoop/fake_rpc_server.h"

namespace howdah::hadoop {
namespace {

using namespace std::chrono_literals;

constexpr Method read{.name = "getFileInfo"};
constexpr Method change{.name = "delete", .effect = Effect::at_most_once};

std::string at_transaction(std::uint64_t id) { return number_field(9, id); }

std::string namespace_at(std::string_view name, std::uint64_t id) {
  return bytes_field(1, bytes_field(1, name) + number_field(2, id));
}

/// A fake serves one connection at a time, so the active is asked on one and probed on another.
class Observers : public testing::Test {
 protected:
  void connect() {
    channel.emplace(RpcChannelOptions{.servers = {active.endpoint(), observer.endpoint()},
                                      .connection = {.protocol = "p", .identity = {.user = "u"}},
                                      .first_failover_pause = 1ms},
                    options);
    // This takes the active's one connection, so that its probe is never answered.
    auto changed = channel->call(change, "");
    active.reply(active.next_call(), "");
    changed.get();
  }

  void answer_sync(const std::string& state) {
    const SeenCall sync = active.next_call();
    ASSERT_EQ(sync.method, "msync");
    active.reply(sync, "", state);
  }

  /// Starts a read, and lets it reach the observer.
  Future<std::string> first_read() {
    connect();
    auto reply = channel->call(read, "");
    observer.reply(observer.next_call(), number_field(1, 3));
    EXPECT_FALSE(observer.hears_more());
    answer_sync(at_transaction(7));
    return reply;
  }

  /// Answers a read at `server`, and gives the call.
  static SeenCall serve(FakeRpcServer& server, Future<std::string> reply) {
    SeenCall call = server.next_call();
    EXPECT_EQ(call.method, read.name);
    server.reply(call, "answer");
    EXPECT_EQ(reply.get(), "answer");
    return call;
  }

  FakeRpcServer active;
  FakeRpcServer observer;
  ObserverOptions options{.reached = ObserverOptions::Reached::directly, .timeout = 20s};
  std::optional<NameNodeChannel> channel;
};

TEST_F(Observers, ReadsCarryTheNewestStateAndChangesGoToTheActive) {
  EXPECT_EQ(serve(observer, first_read()).transaction, 7);
  auto changed = channel->call(change, "");
  active.reply(active.next_call(), "", at_transaction(9));
  changed.get();
  EXPECT_EQ(serve(observer, channel->call(read, "")).transaction, 9);
  EXPECT_FALSE(active.hears_more());
}

TEST_F(Observers, NoThreadOutlivesTheChannel) {
  std::atomic<bool> has_begun = false;
  std::atomic<bool> has_ended = false;
  first_read().then([&](const Result<std::string>&) {
    has_begun = true;
    has_begun.notify_all();
    std::this_thread::sleep_for(100ms);
    has_ended = true;
  });
  observer.reply(observer.next_call(), "answer");
  has_begun.wait(false);
  channel.reset();
  EXPECT_TRUE(has_ended);
}

TEST_F(Observers, ReadsShareOneSyncAndAreInFlightTogether) {
  serve(observer, first_read());
  channel->catch_up();
  std::vector<Future<std::string>> replies(20);
  for (auto& reply : replies) reply = channel->call(read, "");
  EXPECT_FALSE(observer.hears_more());
  answer_sync(at_transaction(12));
  for (std::size_t i = 0; i < replies.size(); ++i) EXPECT_EQ(observer.next_call().transaction, 12);
  EXPECT_FALSE(active.hears_more());
}

TEST_F(Observers, APeriodOfZeroSyncsBeforeEveryRead) {
  options.sync_period = 0ms;
  serve(observer, first_read());
  auto reply = channel->call(read, "");
  answer_sync(at_transaction(8));
  EXPECT_EQ(serve(observer, std::move(reply)).transaction, 8);
}

TEST_F(Observers, OneReadIsSentOnToTheActiveWhenTheObserverSaysSo) {
  auto reply = first_read();
  observer.refuse(observer.next_call().id, "ipc.ObserverRetryOnActiveException");
  EXPECT_EQ(serve(active, std::move(reply)).transaction, 0);
  reply = channel->call(read, "");
  observer.refuse(observer.next_call().id, "FileNotFoundException");
  EXPECT_FAILS(not_found, "refused", reply.get());
}

TEST_F(Observers, AnObserverThatIsFarBehindIsLeft) {
  auto reply = first_read();
  observer.refuse(observer.next_call().id, "ipc.RetriableException");
  serve(active, std::move(reply));
  serve(active, channel->call(read, ""));
}

TEST_F(Observers, AnObserverThatDiesIsLeft) {
  auto reply = first_read();
  observer.next_call();
  observer.shut_down();
  serve(active, std::move(reply));
  serve(active, channel->call(read, ""));
}

TEST_F(Observers, NoObserverIsAskedUnlessTheActiveHasToldItsState) {
  connect();
  auto reply = channel->call(read, "");
  observer.reply(observer.next_call(), number_field(1, 3));
  answer_sync("");
  serve(active, std::move(reply));
  channel->catch_up();
  reply = channel->call(read, "");
  active.refuse(active.next_call().id, "ipc.RpcNoSuchMethodException");
  serve(active, std::move(reply));
}

TEST_F(Observers, ARoutersStatesAreMergedAndSentBackUntilObserversAreLeft) {
  options.reached = ObserverOptions::Reached::through_routers;
  connect();
  auto reply = channel->call(read, "");
  answer_sync(bytes_field(10, namespace_at("a", 5) + namespace_at("b", 9)));
  active.reply(active.next_call(), "",
               bytes_field(10, namespace_at("b", 8) + namespace_at("a", 6)));
  reply.get();
  EXPECT_EQ(serve(active, channel->call(read, "")).federated,
            namespace_at("a", 6) + namespace_at("b", 9));
  channel->leave_observers();
  EXPECT_EQ(serve(active, channel->call(read, "")).federated, "");
}

TEST_F(Observers, ARouterWithoutNameNodesLeavesAChangeUnknownAndAReadToTheNext) {
  options.reached = ObserverOptions::Reached::never;
  connect();
  auto reply = channel->call(change, "");
  active.refuse(active.next_call().id, "ConnectException", "No namenode available to invoke");
  EXPECT_FAILS(outcome_unknown, "reaches no NameNode", reply.get());
  reply = channel->call(read, "");
  active.refuse(active.next_call().id, "ConnectException", "No namenode available to invoke");
  serve(observer, std::move(reply));
}

TEST(Routers, AreToldWhereToRenewALease) {
  FakeRpcServer router;
  NameNode namenode({.servers = {router.endpoint()}, .connection = {.protocol = "p"}}, "client");
  auto renewal = namenode.renew_lease(std::vector<std::string>{"a", "b"});
  EXPECT_EQ(router.next_call().request,
            bytes_field(1, "client") + bytes_field(2, "a") + bytes_field(2, "b"));
}

}  // namespace
}  // namespace howdah::hadoop
