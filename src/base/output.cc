#include "base/output.h"

#include <ctime>

#include "base/error.h"

namespace howdah {
namespace {

constexpr std::size_t write_size = std::size_t{64} << 10U;
constexpr Duration longest_delay{20};
/// How long a cancelled run waits for a reader that takes nothing.
constexpr Duration reader_grace{3000};

/// `Clock::now`, up to a timer tick late and a fraction of its cost: it is read for every line.
Deadline roughly_now() {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return Deadline(std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec));
}

}  // namespace

void Output::commit() {
  if (buffer_.size() >= write_size || roughly_now() >= due_) flush();
}

void Output::flush() {
  if (buffer_.empty()) return;
  send(buffer_);
  buffer_.clear();
}

void Output::write(std::string_view text) {
  if (text.size() < write_size) {
    buffer_ += text;
    commit();
  } else {
    flush();
    send(text);
  }
}

JsonWriter Output::begin_line() {
  if ((buffer_.empty() ? last_sent_ : buffer_.back()) != '\n') buffer_ += '\n';
  return JsonWriter(buffer_).begin_object();
}

void Output::end_line(JsonWriter& json) {
  json.end_object().end_line();
  commit();
}

void Output::send(std::string_view text) {
  if (!error_) {
    const CleanupScope cleanup(reader_grace);
    if (const Result<void> sent = attempt([&] { sink_(text); }); !sent) error_ = sent.error();
  }
  if (error_) throw Error(*error_);
  last_sent_ = text.back();
  due_ = Clock::now() + longest_delay;
}

}  // namespace howdah
