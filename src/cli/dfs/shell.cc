#include "cli/dfs/shell.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/descriptor.h"
#include "base/environment.h"
#include "base/time.h"
#include "cli/terminal.h"

namespace howdah::cli::dfs {
namespace {

constexpr std::size_t calls_ahead = 128;
constexpr std::size_t transfers_at_once = 16;

bool logs_info() {
  const std::string logger = environment_variable("HADOOP_ROOT_LOGGER").value_or("");
  return std::ranges::none_of(std::array{"WARN", "ERROR", "FATAL", "OFF"},
                              [&](const char* level) { return logger.starts_with(level); });
}

}  // namespace

Shell::Shell(std::string_view name, Arguments given, ClientOptions options, const Secrets& secrets,
             bool changes)
    : arguments(std::move(given)),
      paths(std::move(options), changes, {arguments.words.begin(), arguments.words.end()}),
      name_(name),
      secrets_(secrets),
      changes_(changes),
      is_terminal_(::isatty(STDOUT_FILENO) == 1),
      out_([this](std::string_view bytes) { send(bytes); }),
      window_(calls_ahead,
              [this](std::monostate, Result<Ending> ending) { end(std::move(ending)); }) {}

std::vector<Item> Shell::take_items(bool must_match) {
  std::vector<Paths::Pending> pending;
  while (!arguments.words.empty()) pending.push_back(paths.start(arguments.take_first()));
  std::vector<Item> items;
  for (Paths::Pending& one : pending) {
    guard([&] {
      std::ranges::move(paths.expand(std::move(one), must_match), std::back_inserter(items));
    });
  }
  return items;
}

std::vector<Item> Shell::take_local_items() {
  std::vector<Item> items;
  while (!arguments.words.empty()) {
    guard([&] { items.push_back(paths.local(arguments.take_first())); });
  }
  return items;
}

void Shell::each(std::span<const Item> items, const Visit& visit, const Visit& missing) {
  pool_.emplace(transfers_at_once);
  const Result<void> ran = attempt([&] {
    window_.run([&] {
      for (const Item& item : items) {
        throw_if_cancelled();
        guard([&] {
          if (changes_ && items.size() > 1) claim(item.at);
          if (!item.exists && missing) return missing(item);
          item.require_existing();
          visit(item);
        });
      }
    });
  });
  // The tasks refer to what the caller holds.
  pool_.reset();
  unwrap(ran);
}

void Shell::add(Future<Ending> call) { window_.add({}, std::move(call)); }

void Shell::end(Result<Ending> ending) {
  is_ending_ = true;
  const Result<void> ended = attempt([&] { guard([&] { unwrap(std::move(ending))(); }); });
  is_ending_ = false;
  unwrap(ended);
}

void Shell::then(Future<void> call) {
  then(std::move(call), [](Result<void> done) { unwrap(std::move(done)); });
}

void Shell::in_turn(std::function<void()> step) {
  add(Future<Ending>(Result<Ending>(std::move(step))));
}

void Shell::in_parallel(std::function<void()> work) { then(pool().submit(std::move(work))); }

void Shell::claim(const Location& at) {
  std::string url = real_location(at).url();
  if (!url.ends_with('/')) url += '/';
  const auto next = claimed_.lower_bound(url);
  // No claim lies within another, so only the neighbours can overlap.
  if ((next != claimed_.end() && next->starts_with(url)) ||
      (next != claimed_.begin() && url.starts_with(*std::prev(next)))) {
    drain();
    // The claim before this one may be for work that is only about to start.
    if (!url.starts_with(last_claim_) && !last_claim_.starts_with(url))
      claimed_.insert(last_claim_);
  }
  last_claim_ = url;
  claimed_.insert(std::move(url));
}

void Shell::drain() {
  window_.drain();
  claimed_.clear();
}

void Shell::send(std::string_view bytes) {
  if (reader_has_gone_) return;
  const Result<void> sent = attempt([&] { write_all(STDOUT_FILENO, bytes, "standard output"); });
  if (sent) return;
  reader_has_gone_ = (wait_ready(STDOUT_FILENO, 0, Clock::now()) & (POLLERR | POLLHUP)) != 0;
  if (!reader_has_gone_) unwrap(sent);
}

void Shell::print(std::string_view text) {
  if (!is_in_turn()) return in_turn([this, kept = std::string(text)] { print(kept); });
  if (reader_has_gone_ && !changes_) throw_cancelled();
  out_.write(is_terminal_ ? terminal_safe_lines(text) : text);
}

void Shell::print_data(std::string_view bytes) {
  out_.write(bytes);
  if (!reader_has_gone_) return;
  if (failures_++ == 0) warn("Unable to write to output stream.");
  throw_cancelled();
}

void Shell::note(std::string_view text) {
  if (!is_in_turn()) return in_turn([this, kept = std::string(text)] { note(kept); });
  std::string line = secrets_.hide(text);
  if (::isatty(STDERR_FILENO) == 1) line = terminal_safe_lines(line);
  const CleanupScope cleanup;
  // The last flush reports a failure of standard output. One of standard error cannot be.
  std::ignore = attempt([&] { out_.flush(); });
  std::ignore = attempt([&] { write_all(STDERR_FILENO, line, "standard error"); });
}

void Shell::log(std::string_view source, std::string_view text) {
  static const bool is_wanted = logs_info();
  if (!is_wanted) return;
  const Timestamp now = current_time();
  note(fmt::format("{},{:03} INFO {}: {}\n", local_time(now, "%F %T"),
                   now.time_since_epoch().count() % 1000, source, text));
}

void Shell::warn(std::string_view text) { note(fmt::format("{}: {}\n", name_, text)); }

void Shell::report(const Error& error) {
  if (ends_run(error)) throw Error(error);
  ++failures_;
  warn(words_of(error));
}

bool Shell::guard(const std::function<void()>& work) {
  const Result<void> done = attempt(work);
  if (!done) report(done.error());
  return done.has_value();
}

}  // namespace howdah::cli::dfs
