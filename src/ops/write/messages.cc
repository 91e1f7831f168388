#include "ops/write/messages.h"

#include <array>

#include "base/text.h"
#include "ops/write/session.h"

namespace howdah::writing {
namespace {

constexpr std::string_view error_flag = "message.error";
constexpr std::array<std::string_view, 4> own_keys{"target", "body", "status", error_flag};

/// `headers` and `target` are members as JSON.
void print_line(Output& results, std::string_view headers, std::string_view target,
                WriteStatus status) {
  JsonWriter json = results.begin_line();
  if (!headers.empty()) json.raw(headers);
  json.raw(target).raw(status == WriteStatus::written
                           ? R"("status":"written","message.error":false)"
                           : R"("status":"skipped","message.error":false)");
  results.end_line(json);
}

/// A line that is no JSON object has no headers of its own.
void read_headers(Message& message, std::string_view line, MessageRouter& router) {
  line = trim(without_bom(line));
  if (line.starts_with('{') && attempt([&] { message.parse(router.with_headers(line), {}); }))
    return;
  const std::string_view others = router.with_headers("{}");
  others == "{}" ? message.clear() : message.parse(others, {});
}

class MessageLoop {
 public:
  MessageLoop(const Resolver& resolve, Binding<WriteStepOptions>& options, LineInput& input,
              MessageRouter& router, const std::function<void(std::uint64_t)>& on_written)
      : binding_(&options),
        input_(&input),
        router_(&router),
        on_written_(&on_written),
        lines_(options.options().lines),
        body_key_(options.options().body_key),
        session_(resolve, options.options(),
                 {.stop_on_error = router.stops_on_error(), .input_fd = input.fd()},
                 [this](const Outcome& outcome) { report(outcome); }) {
    session_.before_wait = [&router] { router.flush(); };
  }

  void run() {
    const Result<void> read = attempt([this] { read_all(); });
    // Input that cannot be read does not undo the messages before it.
    if (read || input_failed_) {
      session_.close();
    } else {
      session_.abandon();
    }
    unwrap(read);
    router_->finish();
  }

 private:
  void read_all() {
    while (!session_.stopped() && !input_->ended()) {
      if (session_.full()) {
        session_.wait_for_room();
      } else if (const std::optional<std::string_view> line = input_->next()) {
        add(*line);
      } else {
        wait_for_input();
      }
    }
  }

  void wait_for_input() {
    const Deadline next = session_.advance();
    router_->flush();
    if (session_.stopped()) return;
    input_failed_ = true;
    input_->fill(next, &session_.waker());
    input_failed_ = false;
  }

  void add(std::string_view line) {
    Receipt receipt{.line = input_->line_number()};
    try {
      if (lines_) return add_line(line, receipt);
      line = router_->with_headers(line);
      if (unwrap(read_message(message_, line, receipt.line, body_key_))) add_message(line, receipt);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::cancelled) throw;
      session_.add_unwritten(error,
                             {.line = receipt.line, .original = lines_ ? line : message_.json()});
    }
  }

  void add_line(std::string_view line, Receipt& receipt) {
    read_headers(message_, line, *router_);
    submit(line, binding_->for_message(message_), line, receipt);
  }

  void add_message(std::string_view line, Receipt& receipt) {
    if (is_passed_on(message_)) {
      session_.add_unwritten(std::nullopt, {.original = message_.json()});
      return;
    }
    const WriteStepOptions& options = binding_->for_message(message_);
    if (options.body_key != body_key_) message_.parse(without_bom(line), options.body_key);
    const std::optional<std::string_view> body = options.body_from.empty() ? message_.body() : "";
    if (!body) {
      fail(ErrorCode::bad_input,
           "the message has no '{0}' or '{0}_base64'; see --body-key, --body-from and --lines",
           options.body_key);
    }
    submit(*body, options, message_.json(), receipt);
  }

  void submit(std::string_view body, const WriteOptions& options, std::string_view original,
              Receipt& receipt) {
    headers_.clear();
    JsonWriter json(headers_);
    message_.write_headers(json, own_keys);
    receipt.headers = headers_;
    // Keeping whole messages makes syncs more frequent, so it is done only where they get printed.
    if (router_->prints_failures() || router_->keeps_originals()) receipt.original = original;
    session_.add(message_, body, options, receipt);
  }

  void report(const Outcome& outcome) {
    if (outcome.error != nullptr) {
      router_->fail(message_of(outcome.receipt), *outcome.error, error_flag);
    } else if (outcome.target == nullptr) {
      router_->pass_on(Message(outcome.receipt.original));
    } else {
      if (outcome.status == WriteStatus::written) (*on_written_)(outcome.bytes);
      print_line(router_->results(), outcome.receipt.headers, outcome.target->json, outcome.status);
      if (outcome.status == WriteStatus::written && router_->keeps_originals()) {
        router_->done(message_of(outcome.receipt));
      }
    }
    router_->handled();
  }

  /// The message as it came in. A line becomes one that `--stdin` can take.
  [[nodiscard]] Message message_of(const Receipt& receipt) const {
    Message message;
    std::string text(receipt.original);
    if (text.empty()) {
      text = fmt::format("{{{}}}", receipt.headers);
    } else if (lines_) {
      constexpr std::array<std::string_view, 2> body_keys{"body", "body_base64"};
      read_headers(message, receipt.original, *router_);
      text.clear();
      JsonWriter json(text);
      message.write_headers(json.begin_object(), body_keys);
      json.field("body", receipt.original).end_object();
    }
    message.parse(text);
    message.set_line(receipt.line);
    return message;
  }

  Binding<WriteStepOptions>* binding_;
  LineInput* input_;
  MessageRouter* router_;
  const std::function<void(std::uint64_t)>* on_written_;
  bool lines_;
  std::string body_key_;
  Message message_;
  std::string headers_;
  bool input_failed_ = false;
  Session session_;
};

}  // namespace

void write_messages(const Resolver& resolve, Binding<WriteStepOptions>& options, LineInput& input,
                    MessageRouter& router, const std::function<void(std::uint64_t)>& on_written) {
  MessageLoop(resolve, options, input, router, on_written).run();
}

void preview(Targets& targets, const WriteOptions& options, const Message& message,
             Output& results) {
  const TargetPtr target = targets.next(message, options.mode != WriteMode::overwrite);
  JsonWriter json = begin_result(results, message, own_keys);
  results.end_line(json.raw(target->json).field("status", "would-write"));
}

void preview_lines(Targets& targets, Binding<WriteStepOptions>& options, LineInput& input,
                   MessageRouter& router) {
  Message message;
  while (!input.ended() && !router.stopped()) {
    const std::optional<std::string_view> line = input.next();
    if (!line) {
      router.flush();
      input.fill();
      continue;
    }
    read_headers(message, *line, router);
    message.set_line(input.line_number());
    const Result<void> shown =
        attempt([&] { preview(targets, options.for_message(message), message, router.results()); });
    throw_if_cancelled();
    if (!shown) router.fail(message, shown.error());
  }
}

void print_result(Output& results, const WriteResult& result, const Message& message) {
  std::string headers;
  JsonWriter json(headers);
  message.write_headers(json, own_keys);
  print_line(results, headers, target_members(result.target, result.path), result.status);
}

}  // namespace howdah::writing
