#include "ops/list/arrivals.h"

#include <algorithm>

#include "base/call_window.h"
#include "base/text.h"
#include "connection/connections.h"
#include "ops/copy/filter.h"
#include "ops/state/finished.h"

namespace howdah {
namespace {

using OnEntry = std::function<void(const WalkStep&)>;
using OnUnreadable = std::function<void(const Error&)>;

constexpr Duration shortest_pause{100};
constexpr Duration longest_pause{5000};

/// Such a file is yet to get its name, under which it would not be given again.
bool is_in_the_making(std::string_view relative) {
  return std::ranges::any_of(split(relative, '/'), [](std::string_view name) {
    return CopyFilter::is_no_data(name) || CopyFilter::is_job_staging(name);
  });
}

void list_new(const Location& root, ListOptions options, GivenFiles& given, const OnEntry& on_entry,
              const OnUnreadable& on_unreadable) {
  const auto is_new = [&](const WalkStep& file) {
    return given.look_up(file.path, file.entry).standing != GivenFiles::Standing::given;
  };
  const auto take = [&](WalkStep& file, Result<std::optional<Entry>> answer) {
    if (failed_with(answer, ErrorCode::not_found)) return;
    std::optional<Entry> finished = unwrap(std::move(answer));
    if (!finished) return;
    finished->relative = std::move(file.entry.relative);
    file.entry = *std::move(finished);
    if (!is_new(file)) return;
    on_entry(file);
    given.add(file.path, file.entry);
  };
  CallWindow<WalkStep, std::optional<Entry>> asking(root.store->capabilities().metadata_concurrency,
                                                    take);
  const auto ask = [&](const WalkStep& file) {
    if (is_in_the_making(file.entry.relative) || !is_new(file)) return;
    asking.add(file, finished_file(*root.store, file.path, file.entry));
  };
  options.only = EntryType::file;
  list(root, options, ask, on_unreadable);
  asking.drain();
}

}  // namespace

void check_arrivals(const ListOptions& options) {
  if (!options.state.empty() && options.only == EntryType::directory) {
    fail(ErrorCode::usage, "--state gives only files, so it cannot go with --only dirs");
  }
}

void list_arrivals(const Location& root, const ListOptions& options, GivenFiles* given,
                   const OnEntry& on_entry, const OnUnreadable& on_unreadable) {
  const auto look = [&](const OnEntry& give, const OnUnreadable& report) {
    given != nullptr ? list_new(root, options, *given, give, report)
                     : list(root, options, give, report);
  };
  if (!options.wait) return look(on_entry, on_unreadable);

  // What cannot be read may be what is awaited, so that ends the wait too.
  bool has_ended = false;
  const OnEntry give = [&](const WalkStep& step) {
    has_ended = true;
    on_entry(step);
  };
  const OnUnreadable report = [&](const Error& error) {
    has_ended = true;
    on_unreadable(error);
  };
  const Deadline start = Clock::now();
  while (true) {
    Result<void> looked = attempt([&] { look(give, on_unreadable ? report : OnUnreadable()); });
    if (has_ended || !failed_with(looked, ErrorCode::not_found)) unwrap(std::move(looked));
    if (has_ended) return;
    const auto waited = std::chrono::floor<Duration>(Clock::now() - start);
    if (waited >= *options.wait) {
      fail(ErrorCode::not_found, "{}: nothing came in {}", root.url(),
           format_duration(*options.wait));
    }
    const Duration pause = std::clamp(waited / 10, shortest_pause, longest_pause);
    sleep_for(std::min(pause, *options.wait - waited));
    root.store->require(Freshness::as_of_now);
  }
}

void list(const Client& client, const ListOptions& options,
          const std::function<void(const Entry&)>& on_entry, const OnUnreadable& on_unreadable) {
  check_arrivals(options);
  const Location root = client.connections().resolve(options.path, Intent::read);
  std::optional<GivenFiles> given;
  if (!options.state.empty()) given.emplace(options.state, root.store);
  const Result<void> listed = attempt([&] {
    list_arrivals(
        root, options, given ? &*given : nullptr,
        [&](const WalkStep& step) { on_entry(step.entry); }, on_unreadable);
  });
  if (given) given->save();
  unwrap(listed);
}

}  // namespace howdah
