#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "store/object/session.h"

namespace howdah::object {

/// Removes keys. Those that wait while earlier ones are under way go together. Thread-safe.
class Remover {
 public:
  explicit Remover(Session& session);

  /// A key that is not there passes as removed.
  Future<void> start(Removal removal);

  /// Blocks. It takes the directory's markers, and never a file of the same name. `not_found` if
  /// there is no such directory.
  void remove_directory(const std::string& key, bool recursive);

 private:
  struct Waiting {
    Removal removal;
    std::stop_token caller;
    Promise<void> done;
    bool unanswered = false;
  };

  void drain();
  std::vector<Waiting> take_batch(std::size_t most);
  void send(std::vector<Waiting>& batch);
  void finish(Waiting& waiting, const Error& error);
  void remove_real_directory(Hierarchy& hierarchy, const std::string& key, bool recursive);
  bool remove_contents(const std::string& key);
  bool remove_markers(const std::string& key, bool had_keys);

  Session* session_;
  std::mutex mutex_;
  std::deque<Waiting> waiting_;
  std::size_t senders_ = 0;
  std::size_t max_senders_ = 1;
  std::unique_ptr<WorkerPool> pool_;
};

}  // namespace howdah::object
