// What carries text from one step to the next.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "base/message.h"
#include "cli/job/backlog.h"
#include "cli/job/job.h"

namespace howdah::cli {

/// The input of a step: one pipe, which all its sources share. It ends only once each of them has
/// said that it is done, so a source that dies never looks like one that had no more to give.
class Inlet {
 public:
  /// `reader` stops when the step reads no more. `backlog` may be null.
  Inlet(std::size_t sources, std::stop_token reader, Backlog* backlog);

  [[nodiscard]] int fd() const { return read_end_.get(); }

  /// Waits for room, and mixes nothing else into `text`. It is dropped if the reader has stopped.
  /// `record`, unless empty, is what the backlog keeps of it, line for line.
  void deliver(std::string_view text, std::string_view record);
  /// Whether this was the last source. Then the caller may `close`.
  bool source_done() { return --sources_ == 0; }
  void close() { write_end_ = Descriptor(); }

 private:
  Descriptor read_end_;
  Descriptor write_end_;
  std::atomic<std::size_t> sources_;
  std::stop_token reader_;
  Backlog* backlog_;
  std::mutex writing_;
};

/// Sorts a step's results into routes by their `status`, and gives them on in whole lines. Only
/// lines that look unsuccessful are parsed.
class ResultSorter {
 public:
  /// A failure or a missing path comes as one line, and successes as many.
  using Send = std::function<void(Route, std::string_view lines)>;

  explicit ResultSorter(Send send) : send_(std::move(send)) {}

  /// `text` may end within a line. Throws `limit` if that grows longer than a message may be.
  void add(std::string_view text);

 private:
  void sort(std::string_view lines);

  Send send_;
  std::string unfinished_;
};

/// A line of the failure or not-found route, as a step gets it: without the status that would make
/// it pass the message by. One whose outcome is unknown keeps that, so nothing is done twice.
std::string for_another_try(std::string_view line);

}  // namespace howdah::cli
