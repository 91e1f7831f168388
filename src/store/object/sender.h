#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "store/object/allowance.h"
#include "store/object/session.h"
#include "store/spool.h"

namespace howdah::object {

/// Bytes that wait to be sent: in memory while the process has room, and else on disk.
class Gathered {
 public:
  [[nodiscard]] std::uint64_t size() const { return spooled_.size() + recent_.size(); }
  void append(std::string_view bytes);
  void read(const ByteSink& sink) const;
  /// Leaves it empty.
  std::string take();
  /// Saves growing step by step, if there is room.
  void expect(std::size_t bytes);

 private:
  bool make_room(std::size_t bytes);

  Spool spooled_{mebibyte / 32};
  std::string recent_;
  Allowance::Share share_;
};

/// Sends one object: in one request if it is small, and else in parts, several at a time. Dropping
/// it unfinished aborts the upload, but never in a child of `fork`.
class Sender {
 public:
  /// `upload` is one that was started already, if any.
  Sender(Session& session, std::string key, WriteOptions options,
         std::unique_ptr<Upload> upload = nullptr);
  ~Sender();
  Sender(const Sender&) = delete;
  Sender& operator=(const Sender&) = delete;

  void write(std::string_view bytes);
  Written finish();

 private:
  void send_part(bool last);
  void wait_for_parts(std::size_t left);

  Session* session_;
  std::string key_;
  WriteOptions options_;
  Gathered gathered_;
  std::size_t parts_ = 0;
  std::uint64_t sent_ = 0;
  ProcessMark process_;
  std::unique_ptr<Upload> upload_;
  std::deque<Future<void>> in_flight_;
  std::unique_ptr<WorkerPool> pool_;
};

/// A new stamp, before the latest of those in `earlier`: an object remembers its last few writes.
std::string new_stamp(std::string_view earlier = {});
/// The part of such a stamp that is its own.
std::string_view own_part(std::string_view stamp);
/// Whether `later` names every write after the one that left `earlier`.
bool lists_all_since(std::string_view later, std::string_view earlier);

}  // namespace howdah::object
