#include "cli/job/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "ops/messages/input.h"

namespace howdah::cli {
namespace {

constexpr std::size_t npos = std::string_view::npos;

Route route_of(std::string_view status) {
  if (status == "not-found") return Route::not_found;
  return status == "failed" || status == "outcome-unknown" ? Route::failure : Route::success;
}

/// Where `lines` next has a key "status", at any depth, with a value that is no success.
std::size_t find_setback(std::string_view lines) {
  constexpr std::string_view key = R"("status")";
  std::string_view rest = lines;
  while (const void* const found = ::memmem(rest.data(), rest.size(), key.data(), key.size())) {
    rest = {static_cast<const char*>(found) + key.size(), lines.data() + lines.size()};
    const std::size_t quote = rest.find_first_not_of(": \t");
    if (quote == npos || rest[quote] != '"') continue;
    const std::string_view value = rest.substr(quote + 1, rest.find('"', quote + 1) - quote - 1);
    if (route_of(value) != Route::success) return lines.size() - rest.size();
  }
  return npos;
}

}  // namespace

Inlet::Inlet(std::size_t sources, std::stop_token reader, Backlog* backlog)
    : sources_(sources), reader_(std::move(reader)), backlog_(backlog) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) throw system_error(errno, "pipe");
  read_end_ = Descriptor(ends[0]);
  write_end_ = Descriptor(ends[1]);
  widen_pipe(fd());
}

void Inlet::deliver(std::string_view text, std::string_view record) {
  const std::scoped_lock lock(writing_);
  if (backlog_ != nullptr) backlog_->add(record.empty() ? text : record, !record.empty());
  const CancelScope scope(reader_);
  while (!text.empty() && !reader_.stop_requested()) {
    if (const ssize_t count = ::write(write_end_.get(), text.data(), text.size()); count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN || errno == EINTR) {
      std::ignore = attempt([this] { wait_ready(write_end_.get(), POLLOUT, no_deadline); });
    } else {
      throw system_error(errno, "the pipe to the next step");
    }
  }
}

void ResultSorter::add(std::string_view text) {
  if (const std::size_t end = text.find('\n'); !unfinished_.empty() && end != npos) {
    sort(std::exchange(unfinished_, {}).append(text.substr(0, end + 1)));
    text.remove_prefix(end + 1);
  }
  const std::size_t whole = text.rfind('\n') + 1;
  sort(text.substr(0, whole));
  if (unfinished_.append(text.substr(whole)).size() > max_message_size) {
    fail(ErrorCode::limit, "a result is longer than the limit of {}; for a tree, choose a group",
         human_size(max_message_size));
  }
}

void ResultSorter::sort(std::string_view lines) {
  Message message;
  for (std::size_t at = find_setback(lines); at != npos; at = find_setback(lines)) {
    const std::size_t start = lines.rfind('\n', at - 1) + 1;
    const std::string_view line = lines.substr(start, lines.find('\n', at) + 1 - start);
    std::ignore = attempt([&] { message.parse(trim(line), {}); });
    if (start > 0) send_(Route::success, lines.substr(0, start));
    send_(route_of(message.header("status").value_or("")), line);
    lines.remove_prefix(start + line.size());
  }
  if (!lines.empty()) send_(Route::success, lines);
}

std::string for_another_try(std::string_view line) {
  Message message;
  message.parse(trim(line), {});
  if (message.header("status") == "outcome-unknown") return std::string(line);
  std::string text;
  JsonWriter json(text);
  message.write_members(json.begin_object(), std::array<std::string_view, 1>{"status"});
  const bool is_ours = message.header("error.code").has_value();
  if (const std::optional<std::string_view> error = message.header("error")) {
    is_ours ? json.key("error").raw(*error) : json.field("error", *error);
  }
  json.end_object().end_line();
  return text;
}

}  // namespace howdah::cli
