#include "ops/messages/router.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/url_password.h"

namespace howdah {
namespace {

constexpr std::array<std::string_view, 1> status_key{"status"};

}  // namespace

JsonWriter begin_result(Output& results, const Message& message,
                        std::span<const std::string_view> own_keys) {
  JsonWriter json = results.begin_line();
  message.write_headers(json, own_keys);
  return json;
}

Result<bool> read_message(Message& message, std::string_view line, std::size_t line_number,
                          std::string_view body_key) {
  message.set_line(line_number);
  line = trim(without_bom(line));
  if (line.empty()) return false;
  const Result<void> parsed = attempt([&] { message.parse(line, body_key); });
  if (parsed) return true;
  // An escape takes up to six bytes, and the wrapped line must itself fit in a message.
  std::string wrapped;
  JsonWriter(wrapped).begin_object().field("input", line.substr(0, max_message_size / 8));
  message.parse(wrapped + '}');
  return std::unexpected(parsed.error());
}

bool is_passed_on(const Message& message) {
  constexpr std::array<std::string_view, 4> undone{"failed", "skipped", "not-found",
                                                   "outcome-unknown"};
  const std::optional<std::string_view> status = message.header("status");
  return status && std::ranges::contains(undone, *status);
}

MessageRouter::MessageRouter(const MessageOptions& options, Output& results, int input_fd,
                             Hooks hooks)
    : results_(&results),
      stops_on_error_(options.on_error ? options.on_error == OnError::stop
                                       : options.errors.empty()),
      hooks_(std::move(hooks)),
      errors_([this](std::string_view text) {
        if (errors_file_) errors_file_->write(text);
      }) {
  if (!options.errors.empty()) {
    errors_file_.emplace(options.errors, SideFile::Access::owner_only, input_fd);
  }
}

std::string_view MessageRouter::with_headers(std::string_view line) {
  if (hooks_.headers.empty()) return line;
  const std::string_view object = trim(without_bom(line));
  if (!object.starts_with('{') || !object.ends_with('}')) return line;
  const std::string_view members = trim(object.substr(1, object.size() - 2));
  line_.assign("{").append(members).append(members.empty() ? "" : ",");
  return line_.append(hooks_.headers).append("}");
}

void MessageRouter::done(const Message& message) {
  if (!keeps_originals() || stopped() || last_diverted_ == message.line()) return;
  hooks_.originals->buffer().append(message.json()).append("\n");
  hooks_.originals->commit();
}

void MessageRouter::pass_on(const Message& message) {
  last_diverted_ = message.line();
  if (may_hold_url_secret(message.json()) && hide_url_secrets(message.json()) != message.json()) {
    // Member by member, since a body is content and stays as it is.
    JsonWriter json = results_->begin_line();
    message.write_members(json, {});
    if (const std::optional<std::string_view> error = message.header("error")) {
      const std::string hidden = hide_url_secrets(*error);
      if (attempt([&] { return Message(hidden); })) {
        json.key("error").raw(hidden);
      } else {
        json.field("error", hidden);
      }
    }
    return results_->end_line(json);
  }
  results_->buffer().append(message.json()).append("\n");
  results_->commit();
}

void MessageRouter::not_found(const Message& message) {
  last_diverted_ = message.line();
  JsonWriter json = begin_result(*results_, message, status_key);
  results_->end_line(json.field("status", "not-found"));
}

void MessageRouter::count_failure(const Message& message, const Error& error) {
  last_diverted_ = message.line();
  if (failures_++ == 0)
    hooks_.on_first_failure(error.about(fmt::format("line {}", message.line())));
  if (hooks_.on_failure) hooks_.on_failure(message, error);
}

void MessageRouter::fail(const Message& message, const Error& error, std::string_view error_flag) {
  if (error.code() == ErrorCode::configuration) throw Error(error);
  count_failure(message, error);

  // A change that may have happened is always reported, and marked so that it is not made again.
  const bool unknown = error.code() == ErrorCode::outcome_unknown;
  if (!prints_failures() && !unknown) return;
  Output& out = errors_file_ ? errors_ : *results_;
  const bool has_status = unknown || !errors_file_;
  const bool has_flag = !error_flag.empty() && !errors_file_;
  const std::array<std::string_view, 2> own_keys{"status", error_flag};

  JsonWriter json = out.begin_line();
  message.write_members(json, std::span(own_keys).first((has_status ? 1 : 0) + (has_flag ? 1 : 0)));
  if (has_status) json.field("status", unknown ? "outcome-unknown" : "failed");
  if (has_flag) json.field(error_flag, true);
  out.end_line(json.field("error", hooks_.hide_secrets(error)));
}

void MessageRouter::route(const Message& message, const Error& error) {
  if (error.code() == ErrorCode::not_found && !hooks_.missing_is_failure) {
    not_found(message);
  } else {
    fail(message, error);
  }
}

void MessageRouter::flush() {
  errors_.flush();
  results_->flush();
  if (keeps_originals()) hooks_.originals->flush();
}

void MessageRouter::finish() {
  if (errors_file_) errors_file_->write({});
  flush();
  if (errors_file_) errors_file_->sync();
}

}  // namespace howdah
