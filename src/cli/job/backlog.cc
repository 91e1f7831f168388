#include "cli/job/backlog.h"

#include <algorithm>
#include <utility>

namespace howdah::cli {

void Backlog::add(std::string_view lines, bool are_records) {
  if (commits_at_its_end_) return are_records ? all_.append(lines) : void();
  while (!stretches_.empty() && stretches_.front().end <= taken_) stretches_.pop_front();
  const std::uint64_t start = added_;
  added_ += static_cast<std::uint64_t>(std::ranges::count(lines, '\n'));
  if (are_records)
    stretches_.push_back({.start = start, .end = added_, .lines = std::string(lines)});
}

void Backlog::for_each(const std::function<void(std::string_view)>& give) const {
  // Gives the whole lines after the first `skipped`, and returns how much of `text` they all are.
  const auto give_lines = [&](std::string_view text, std::uint64_t skipped) {
    std::size_t start = 0;
    for (std::size_t end = 0; (end = text.find('\n', start) + 1) != 0; start = end) {
      skipped > 0 ? void(--skipped) : give(text.substr(start, end - start));
    }
    return start;
  };
  for (const Stretch& stretch : stretches_) {
    give_lines(stretch.lines, taken_ - std::min(taken_.load(), stretch.start));
  }
  std::string rest;
  all_.read(0, all_.size(), [&](std::string_view bytes) {
    rest += bytes;
    rest.erase(0, give_lines(rest, 0));
  });
}

}  // namespace howdah::cli
