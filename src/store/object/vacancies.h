#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "store/object/session.h"

namespace howdah::object {

/// Tells what a new file would run into. One listing of a small directory, kept for a minute,
/// spares each file that is put there its own requests. So the answer is advice: a write's
/// condition is what keeps it from replacing anything. Thread-safe.
class Vacancies {
 public:
  explicit Vacancies(Session& session) : session_(&session) {}

  /// What is at `key`, as far as the identity may look; from now on the name counts as in use.
  /// Throws `not_a_directory` if a file is in an ancestor's place.
  std::optional<Object> claim(const std::string& key);

 private:
  struct Directory {
    /// Whether `names` has all that it holds.
    bool complete = false;
    std::unordered_set<std::string> names;
  };

  /// Adds the name, and returns whether it may have been there. `target` is for errors.
  bool add(const std::string& key, const std::string& target);
  bool is_known(const std::string& key);
  Directory read(const std::string& key, const std::string& target);

  Session* session_;
  std::mutex mutex_;
  std::unordered_map<std::string, Directory> directories_;
  /// Those that a thread is listing. Others wait for its answer.
  std::unordered_set<std::string> being_read_;
  std::condition_variable_any was_read_;
  std::size_t names_ = 0;
  Deadline forget_at_;
};

}  // namespace howdah::object
