#include "base/log.h"

#include <atomic>
#include <mutex>

namespace howdah {
namespace {

std::atomic<bool> listening = false;
std::mutex listener_mutex;
std::function<void(std::string_view)> current_listener;

}  // namespace

LogScope::LogScope(std::function<void(std::string_view)> listener) {
  const std::scoped_lock lock(listener_mutex);
  current_listener = std::move(listener);
  listening = true;
}

LogScope::~LogScope() {
  const std::scoped_lock lock(listener_mutex);
  listening = false;
  current_listener = nullptr;
}

bool LogScope::is_open() { return listening.load(std::memory_order_relaxed); }

void LogScope::send(std::string_view line) {
  const std::scoped_lock lock(listener_mutex);
  if (listening) current_listener(line);
}

}  // namespace howdah
