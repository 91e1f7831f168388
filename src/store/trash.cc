#include "store/trash.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "base/path.h"
#include "base/time.h"

namespace howdah {
namespace {

constexpr std::uint16_t owner_only = 0700;
constexpr std::size_t max_remembered_parents = 4096;
constexpr int max_names_tried = 20;

/// Whether something that is no directory stands at or above the one to be made.
bool is_blocked(const Result<void>& made) {
  return failed_with(made, ErrorCode::already_exists) ||
         failed_with(made, ErrorCode::not_a_directory);
}

template <class T>
Future<std::string> settled(Result<T> result, std::string path) {
  if (!result) return Future<std::string>(std::unexpected(std::move(result).error()));
  return Future<std::string>(Result<std::string>(std::move(path)));
}

struct Move {
  std::string path;
  /// The trash's "Current" directory.
  std::string current;
  /// The caller's. Later steps start on other threads, and must not start once it has stopped.
  std::stop_token stop;
  bool parent_remade = false;
  int names_tried = 0;
};

}  // namespace

class Trash::State : public std::enable_shared_from_this<State> {
 public:
  explicit State(Store& store) : store_(&store) {}

  [[nodiscard]] Store& store() const { return *store_; }

  Future<std::string> start(Move move) {
    const std::optional<Location> real = store_->mounted_at(move.path);
    const std::string wanted =
        join_path(move.current, parent_path(real ? real->path : move.path).substr(1));
    auto parent = directory(wanted, move.current, move.parent_remade);
    return parent.chain(
        [self = shared_from_this(), move = std::move(move)](Result<std::string> made) mutable {
          if (!made) throw self->explain(made.error(), move.path);
          return self->rename(std::move(move), *std::move(made));
        });
  }

 private:
  /// A directory in the trash that is being made, or where it was made.
  struct Parent {
    std::optional<std::string> made;
    std::vector<Promise<std::string>> waiting;
  };

  Future<std::string> rename(Move move, std::string parent) {
    const CancelScope scope(move.stop);
    throw_if_cancelled();
    std::string target = join_path(parent, base_name(move.path));
    if (move.names_tried++ > 0) target += unused_suffix();
    auto call = store_->rename(move.path, target, {.to_trash = true});
    return call.chain([self = shared_from_this(), move = std::move(move),
                       parent = std::move(parent),
                       target = std::move(target)](Result<void> moved) mutable {
      if (failed_with(moved, ErrorCode::already_exists) && move.names_tried < max_names_tried) {
        return self->rename(std::move(move), std::move(parent));
      }
      // A checkpoint renames "Current" at any time.
      const bool lost = failed_with(moved, ErrorCode::not_found);
      if ((lost || failed_with(moved, ErrorCode::not_a_directory)) && !move.parent_remade) {
        move.parent_remade = true;
        move.names_tried = 0;
        return self->start(std::move(move));
      }
      if (lost) return self->explain_not_found(move.path, moved.error());
      if (!moved) throw self->explain(moved.error(), move.path);
      return settled(std::move(moved), std::move(target));
    });
  }

  /// Makes `wanted`, or a stand-in if a trashed file has its name, and gives the path.
  Future<std::string> directory(const std::string& wanted, const std::string& current, bool again) {
    std::unique_lock lock(mutex_);
    if (parents_.size() > max_remembered_parents) parents_.clear();
    std::shared_ptr<Parent>& known = parents_[wanted];
    if (known && known->made && !again) return settled(Result<void>(), *known->made);
    const bool first = !known || known->waiting.empty();
    if (first) known = std::make_shared<Parent>();
    auto future = known->waiting.emplace_back().future();
    if (!first) return future;
    auto parent = known;
    lock.unlock();
    make(wanted, current).then([self = shared_from_this(), parent](Result<std::string> made) {
      std::unique_lock inner(self->mutex_);
      if (made) parent->made = *made;
      auto waiting = std::exchange(parent->waiting, {});
      inner.unlock();
      for (auto& promise : waiting) promise.set(made);
    });
    return future;
  }

  Future<std::string> make(const std::string& wanted, const std::string& current) {
    return store_->make_directories(wanted, owner_only)
        .chain([self = shared_from_this(), wanted, current](Result<void> made) {
          if (!is_blocked(made) || wanted == current) return settled(std::move(made), wanted);
          return self->directory(std::string(parent_path(wanted)), current, true)
              .chain([self, wanted](Result<std::string> above) {
                return self->make_beside(join_path(unwrap(std::move(above)), base_name(wanted)));
              });
        });
  }

  /// Makes `path`, whose parent exists, or else a directory with the time after its name.
  Future<std::string> make_beside(const std::string& path) {
    return store_->make_directories(path, owner_only)
        .chain([self = shared_from_this(), path](Result<void> made) {
          if (!is_blocked(made)) return settled(std::move(made), path);
          std::string other = path + self->unused_suffix();
          return self->store_->make_directories(other, owner_only).map([other](Result<void> made) {
            unwrap(std::move(made));
            return other;
          });
        });
  }

  /// A rename says `not_found` of either end, and only one of them means that the entry is gone.
  Future<std::string> explain_not_found(const std::string& path, const Error& cause) {
    return store_->stat(path).map(
        [self = shared_from_this(), path, cause](Result<Entry> entry) -> std::string {
          unwrap(std::move(entry));
          throw self->explain(cause, path);
        });
  }

  [[nodiscard]] Error explain(const Error& cause, const std::string& path) const {
    if (cause.code() == ErrorCode::cancelled || cause.code() == ErrorCode::outcome_unknown) {
      return cause;
    }
    return {cause.code() == ErrorCode::not_found ? ErrorCode::io : cause.code(),
            fmt::format("{}: could not be moved to the trash, so it stays (--permanent deletes "
                        "without the trash): {}",
                        store_->url(path), cause.message()),
            cause.remote_type(), cause.trace()};
  }

  /// The time in milliseconds, and never the same twice.
  std::string unused_suffix() {
    const std::scoped_lock lock(mutex_);
    last_suffix_ =
        std::max<std::int64_t>(last_suffix_ + 1, current_time().time_since_epoch().count());
    return std::to_string(last_suffix_);
  }

  Store* store_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<Parent>> parents_;
  std::int64_t last_suffix_ = 0;
};

Trash::Trash(Store& store) : state_(std::make_shared<State>(store)) {}

std::optional<std::string> Trash::root_for(const std::string& path) const {
  Store& store = state_->store();
  auto root = store.trash_root(path);
  if (!root || is_within(path, *root)) return std::nullopt;
  if (is_within(*root, path)) {
    fail(ErrorCode::invalid_path,
         "{}: cannot be moved to the trash, because it holds the trash ({}); name what is inside "
         "it, or use --permanent",
         store.url(path), *root);
  }
  return root;
}

Future<std::string> Trash::move(const std::string& path, const std::string& root) const {
  return state_->start(
      {.path = path, .current = join_path(root, "Current"), .stop = current_stop_token()});
}

}  // namespace howdah
