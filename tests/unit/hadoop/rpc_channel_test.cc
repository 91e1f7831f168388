#include <gtest/gtest.h>

#include <future>
#include <ranges>
#include <thread>

#include "hadoop/namenode/namenode.h"
#include "hadoop/rpc/awaited.h"
#include "support/errors.h"
#include "unit/hadoop/fake_rpc_server.h"

namespace howdah::hadoop {
namespace {

using namespace std::chrono_literals;

constexpr Method question{.name = "question"};
constexpr Method change{.name = "change", .effect = Effect::at_most_once};

class Rpc : public testing::Test {
 protected:
  RpcChannelOptions options(std::size_t servers = 1) {
    RpcChannelOptions result{.connection = {.protocol = "p", .identity = {.user = "u"}},
                             .first_failover_pause = 1ms,
                             .longest_failover_pause = 2ms,
                             .retry_interval = 1ms};
    result.servers = {first.endpoint(), second.endpoint()};
    result.servers.resize(servers);
    return result;
  }

  static std::vector<Future<std::string>> ask(RpcChannel& channel, int count) {
    std::vector<Future<std::string>> replies;
    replies.reserve(count);
    for (int i = 0; i < count; ++i) replies.push_back(channel.call(question, std::to_string(i)));
    return replies;
  }

  std::vector<SeenCall> take_all_calls() {
    std::vector<SeenCall> calls{first.next_call()};
    while (first.hears_more()) calls.push_back(first.next_call());
    return calls;
  }

  /// Leaves `channel` connected to the first server, and idle.
  void warm_up(RpcChannel& channel) {
    auto reply = channel.call(question, "");
    first.reply(first.next_call(), "");
    reply.get();
    std::this_thread::sleep_for(5ms);
  }

  static std::future<std::string> await(RpcChannel& channel, const Method& method) {
    return std::async(std::launch::async, [&channel, method] {
      const AwaitedCalls awaited;
      return channel.call(method, "awaited").get();
    });
  }

  FakeRpcServer first;
  FakeRpcServer second;
};

TEST_F(Rpc, FillsItsWindowAndTakesRepliesInAnyOrder) {
  RpcChannel channel(options());
  auto replies = ask(channel, 40);
  for (const std::size_t expected : {32, 8}) {
    const auto calls = take_all_calls();
    ASSERT_EQ(calls.size(), expected);
    for (const SeenCall& call : calls | std::views::reverse) first.reply(call, call.request);
  }
  for (int i = 0; i < 40; ++i) EXPECT_EQ(replies[i].get(), std::to_string(i));
}

TEST_F(Rpc, UrgentCallPassesAFullWindow) {
  RpcChannel channel(options());
  auto replies = ask(channel, 40);
  take_all_calls();
  auto renewal = channel.call({.name = "renew", .urgent = true}, "");
  EXPECT_EQ(first.next_call().method, "renew");
}

TEST_F(Rpc, HalvesItsWindowWhenAskedToBackOff) {
  RpcChannel channel(options());
  auto replies = ask(channel, 64);
  for (const SeenCall& call : take_all_calls()) first.refuse(call.id, "RetriableException");
  EXPECT_EQ(take_all_calls().size(), 16);
}

TEST_F(Rpc, OutlastsABusyServerThatHangsUp) {
  constexpr int fatal = 2;
  for (const std::size_t servers : {1, 2}) {
    RpcChannel channel(options(servers));
    auto one = channel.call(change, "");
    auto other = channel.call(change, "");
    for (int round = 0; round < 4; ++round) {
      const SeenCall refused = first.next_call();
      first.next_call();
      first.refuse(refused.id, "RetriableException", "Server too busy - disconnecting", fatal);
      first.hang_up();
    }
    for (int i = 0; i < 2; ++i) first.reply(first.next_call(), "done");
    EXPECT_EQ(one.get() + other.get(), "donedone");
    EXPECT_FALSE(second.hears_more());
    first.hang_up();
  }
}

TEST_F(Rpc, StopsAskingAServerThatAlwaysSaysLater) {
  auto settings = options();
  settings.patience = 1ms;
  RpcChannel channel(settings);
  auto reply = channel.call(change, "");
  for (int i = 0; i < 2; ++i) first.refuse(first.next_call().id, "RetriableException", "busy");
  EXPECT_FAILS(unavailable, "busy", reply.get());
}

TEST_F(Rpc, CallKeepsItsIdentityOnAnotherServer) {
  RpcChannel channel(options(2));
  auto reply = channel.call(change, "x");
  const SeenCall original = first.next_call();
  first.hang_up();
  const SeenCall copy = second.next_call();
  EXPECT_EQ(copy.client_id.size(), 16);
  EXPECT_EQ(std::tie(copy.client_id, copy.id, copy.request),
            std::tie(original.client_id, original.id, original.request));
  EXPECT_EQ(copy.retries, original.retries + 1);
  second.reply(copy, "done");
  EXPECT_EQ(reply.get(), "done");

  auto next = channel.call(change, "x");
  EXPECT_NE(second.next_call().id, original.id);
}

TEST_F(Rpc, ManyRefusalsByAStandbyMoveOnOnce) {
  RpcChannel channel(options(2));
  auto replies = ask(channel, 4);
  for (const SeenCall& call : take_all_calls()) first.refuse(call.id, "StandbyException");
  for (int i = 0; i < 4; ++i) second.reply(second.next_call(), "ok");
  for (auto& reply : replies) EXPECT_EQ(reply.get(), "ok");
  EXPECT_EQ(channel.current_server(), 1);
}

TEST_F(Rpc, LostChangeIsUnknownAndLostQuestionIsNot) {
  RpcChannel channel(options());
  auto changed = channel.call(change, "");
  auto asked = channel.call(question, "");
  take_all_calls();
  first.shut_down();
  EXPECT_FAILS(outcome_unknown, "change", changed.get());
  EXPECT_FAILS(connection, first.endpoint().text(), asked.get());
}

TEST_F(Rpc, ChangeIsNotSentAgainOnceServersHaveForgottenIt) {
  auto settings = options(2);
  settings.retry_cache_lifetime = 0ms;
  RpcChannel channel(settings);
  auto reply = channel.call(change, "");
  first.next_call();
  first.hang_up();
  EXPECT_FAILS(outcome_unknown, "no record", reply.get());
  EXPECT_FALSE(second.hears_more());
}

TEST_F(Rpc, RefusedChangeIsKnownNotToHaveHappened) {
  auto settings = options(2);
  settings.max_failovers = 1;
  RpcChannel channel(settings);
  second.shut_down();
  auto reply = channel.call(change, "");
  first.refuse(first.next_call().id, "StandbyException", "on standby");
  EXPECT_FAILS(connection, "on standby", reply.get());
}

TEST_F(Rpc, SilenceEndsACallThoughOthersAreAnswered) {
  auto settings = options();
  settings.connection.call_timeout = 400ms;
  RpcChannel channel(settings);
  auto forgotten = channel.call(question, "");
  first.next_call();
  auto answered = channel.call(question, "");
  first.reply(first.next_call(), "yes");
  EXPECT_EQ(answered.get(), "yes");
  EXPECT_FAILS(timeout, "did not answer within 0.4 s", forgotten.get());
}

TEST_F(Rpc, RetriesGiveASilentServerFurtherRounds) {
  auto settings = options();
  settings.connection.call_timeout = 300ms;
  settings.retries = 1;
  RpcChannel channel(settings);
  auto reply = channel.call(change, "");
  const SeenCall original = first.next_call();
  EXPECT_THROW(first.next_call(), std::runtime_error);
  first.hang_up();
  const SeenCall copy = first.next_call();
  EXPECT_EQ(copy.id, original.id);
  first.reply(copy, "done");
  EXPECT_EQ(reply.get(), "done");
}

TEST_F(Rpc, CancelledCallIsNeverSent) {
  RpcChannel channel(options());
  const std::stop_source stop;
  stop.request_stop();
  auto reply = [&] {
    const CancelScope scope(stop.get_token());
    return channel.call(change, "");
  }();
  EXPECT_FAILS(cancelled, "", reply.get());
  EXPECT_FALSE(first.hears_more());
}

TEST_F(Rpc, AwaitedCallHoldsUpNoOther) {
  RpcChannel channel(options());
  warm_up(channel);
  auto awaited = await(channel, question);
  const SeenCall slow = first.next_call();
  auto other = channel.call(question, "other");
  first.reply(first.next_call(), "quick");
  EXPECT_EQ(other.get(), "quick");
  first.reply(slow, "slow");
  EXPECT_EQ(awaited.get(), "slow");
}

TEST_F(Rpc, AwaitedCallFailsOverLikeAnyOther) {
  for (const bool hangs_up : {false, true}) {
    RpcChannel channel(options(2));
    warm_up(channel);
    auto awaited = await(channel, change);
    const SeenCall original = first.next_call();
    if (!hangs_up) first.refuse(original.id, "StandbyException");
    if (hangs_up) first.hang_up();
    const SeenCall copy = second.next_call();
    EXPECT_EQ(copy.id, original.id);
    second.reply(copy, "done");
    EXPECT_EQ(awaited.get(), "done");
    first.hang_up();
    second.hang_up();
  }
}

TEST_F(Rpc, ServerThatLeftWhileIdlePutsNoChangeInDoubt) {
  RpcChannel one(options());
  warm_up(one);
  first.hang_up();
  RpcChannel other(options());
  warm_up(other);
  first.shut_down();
  std::this_thread::sleep_for(5ms);
  EXPECT_FAILS(connection, "cannot connect", one.call(change, "").get());
  EXPECT_FAILS(connection, "cannot connect", await(other, change).get());
}

TEST_F(Rpc, ClosingTheChannelEndsEveryCall) {
  std::vector<Future<std::string>> replies;
  {
    RpcChannel channel(options());
    replies = ask(channel, 40);
    first.next_call();
  }
  for (auto& reply : replies) EXPECT_FAILS(cancelled, "", reply.get());
}

TEST_F(Rpc, RefusedGreetingIsNoFailover) {
  RpcChannel channel(options(2));
  auto reply = channel.call(change, "");
  first.next_call();
  first.refuse(-3, "AuthorizationException", "u may not impersonate v", 2);
  EXPECT_FAILS(permission_denied, "impersonate", reply.get());
  EXPECT_FALSE(second.hears_more());
}

TEST_F(Rpc, UnknownStatusIsNoSuccess) {
  RpcChannel channel(options());
  auto reply = channel.call(question, "");
  first.refuse(first.next_call().id, "NovelException", "novel", 77);
  EXPECT_FAILS(io, "novel", reply.get());
}

TEST_F(Rpc, RefusesRepliesThatAreNotHadoops) {
  for (const std::string_view bytes :
       {std::string_view("\x7f\xff\xff\xff"), std::string_view("HTTP/1.1 400"),
        std::string_view("\0\0\0\1\0", 5), std::string_view("\0\0\0\2\x09x", 6)}) {
    RpcChannel channel(options());
    auto reply = channel.call(question, "");
    first.hang_up();
    first.next_call();
    first.send_raw(bytes);
    EXPECT_FAILS(protocol, "", reply.get());
  }
}

TEST_F(Rpc, MissingRequiredFieldIsAnError) {
  NameNode namenode(options(), "client");
  auto removed = namenode.remove("/a", false);
  first.reply(first.next_call(), "");
  EXPECT_FAILS(protocol, "malformed", removed.get());
}

TEST_F(Rpc, UnknownEntryTypeIsAnError) {
  NameNode namenode(options(), "client");
  auto entry = namenode.file_info("/a");
  first.reply(first.next_call(),
              bytes_field(1, number_field(1, 9) + bytes_field(2, "") + number_field(3, 0) +
                                 bytes_field(4, number_field(1, 0644)) + bytes_field(5, "o") +
                                 bytes_field(6, "g") + number_field(7, 0)));
  EXPECT_FAILS(protocol, "unknown type 9", entry.get());
}

}  // namespace
}  // namespace howdah::hadoop
