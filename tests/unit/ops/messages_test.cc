#include <gtest/gtest.h>
#include <unistd.h>

#include <array>

#include "base/worker_pool.h"
#include "ops/messages/pipeline.h"
#include "ops/options/binding.h"

namespace howdah {
namespace {

using namespace std::chrono_literals;
using Reply = MessagePipeline::Reply;

struct Sample {
  std::vector<std::string> paths;
  bool recurse = true;
  std::optional<std::chrono::milliseconds> age;
  std::uint8_t depth = 2;
  OnError choice = OnError::stop;
};

const Declaration<Sample>& sample_declaration() {
  static const auto declaration =
      Declaration<Sample>()
          .add(&Sample::paths,
               {.name = "path", .kind = ValueKind::path, .positional = true, .required = true})
          .add(&Sample::recurse, {.name = "no-recurse", .negated = true})
          .add(&Sample::age, {.name = "age"})
          .add(&Sample::depth, {.name = "depth", .minimum = 1})
          .add(&Sample::choice, {.name = "choice"}, {{"go", OnError::keep_going}});
  return declaration;
}

TEST(Binding, FillsFieldsFromTexts) {
  const OptionValues values{
      {"path", {"a", "${b}"}}, {"no-recurse", {"true"}}, {"age", {"2s"}}, {"choice", {"GO"}}};
  const Sample sample = Binding(sample_declaration(), values, false).options();
  EXPECT_EQ(sample.paths, (std::vector<std::string>{"a", "${b}"}));
  EXPECT_FALSE(sample.recurse);
  EXPECT_EQ(sample.age, 2s);
  EXPECT_EQ(sample.depth, 2);
  EXPECT_EQ(sample.choice, OnError::keep_going);
}

TEST(Binding, RefusesWrongTexts) {
  const std::vector<OptionValues> cases{{},
                                        {{"path", {""}}},
                                        {{"path", {"a"}}, {"depth", {"0"}}},
                                        {{"path", {"a"}}, {"depth", {"256"}}},
                                        {{"path", {"a"}}, {"depth", {"1", "2"}}},
                                        {{"path", {"a"}}, {"choice", {"no"}}}};
  for (const OptionValues& values : cases) {
    EXPECT_TRUE(failed_with(attempt([&] { Binding(sample_declaration(), values, false); }),
                            ErrorCode::usage));
  }
}

TEST(Binding, ExpandsTemplatesForEachMessage) {
  Binding binding(sample_declaration(), {{"age", {"${days=1}d"}}}, true);
  EXPECT_EQ(binding.for_message(Message(R"({"path":"/a","days":2})")).age, 48h);
  EXPECT_EQ(binding.for_message(Message(R"({"path":"/b"})")).paths, std::vector<std::string>{"/b"});
  EXPECT_TRUE(
      failed_with(attempt([&] { binding.for_message(Message(R"({"path":"/a","days":"x"})")); }),
                  ErrorCode::bad_input));
}

/// A pipeline on a pipe. Each message sleeps for its header "ms", and fails if it has "fail".
class PipelineTest : public testing::Test {
 protected:
  PipelineTest() {
    std::array<int, 2> ends{};
    EXPECT_EQ(::pipe(ends.data()), 0);
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }

  void send(std::string_view text) const { write_all(writer.get(), text, "pipe"); }

  void run(OnError on_error) {
    LineInput input(reader.get());
    MessageRouter router(
        {.on_error = on_error}, out, -1,
        {.on_first_failure = [&](const Error& error) { first_failure = error.message(); }});
    WorkerPool pool(8);
    MessagePipeline(input, router).run(8, [&](const Message& message) {
      return pool.submit([this, message]() -> Reply {
        std::this_thread::sleep_for(Duration(std::stoi(std::string(message.header("ms").value()))));
        if (message.header("fail")) fail(ErrorCode::io, "no");
        return [this](const Message& same) {
          JsonWriter json = begin_result(out, same, {});
          out.end_line(json.field("done", true));
        };
      });
    });
  }

  Descriptor reader;
  Descriptor writer;
  std::string printed;
  std::function<void()> on_print = [] {};
  Output out{[this](std::string_view text) {
    printed += text;
    on_print();
  }};
  std::string first_failure;
};

TEST_F(PipelineTest, ReportsInOrderWhileInputStaysOpen) {
  send("{\"ms\":30}\n\n{\"status\":\"skipped\"}\n{\"ms\":0}\n");
  on_print = [&] {
    if (printed.contains(":0")) writer = Descriptor();
  };
  run(OnError::stop);
  EXPECT_EQ(printed,
            "{\"ms\":30,\"done\":true}\n{\"status\":\"skipped\"}\n{\"ms\":0,\"done\":true}\n");
}

TEST_F(PipelineTest, AFailureStopsTheRunAndReportsWhatWasInFlight) {
  send("{\"ms\":100,\"fail\":1}\n{\"ms\":120}\n");
  run(OnError::stop);
  EXPECT_EQ(first_failure, "line 1: no");
  EXPECT_EQ(printed, "{\"ms\":120,\"done\":true}\n");
}

TEST_F(PipelineTest, CancellationReportsWhatWasInFlight) {
  std::stop_source stop;
  const CancelScope scope(stop.get_token());
  send("{\"ms\":50}\n{\"ms\":150}\n");
  on_print = [&] { stop.request_stop(); };
  EXPECT_TRUE(failed_with(attempt([&] { run(OnError::stop); }), ErrorCode::cancelled));
  EXPECT_EQ(printed, "{\"ms\":50,\"done\":true}\n{\"ms\":150,\"done\":true}\n");
}

}  // namespace
}  // namespace howdah
