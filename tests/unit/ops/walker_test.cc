#include "ops/walk/walker.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <random>
#include <thread>

#include "base/path.h"

namespace howdah {
namespace {

using Lines = std::vector<std::string>;
constexpr std::size_t window = 32;

/// A directory holds `directories` named d0..., then `files` named f0...
struct Shape {
  std::size_t directories = 0;
  std::size_t files = 0;
  /// What reading fails with, from the entry `fails_at` on.
  std::optional<ErrorCode> error;
  std::size_t fails_at = 0;
};

/// A computed tree. Calls are answered in rounds, each in a random order: when the window is full,
/// or `patience` after the last call came.
class RoundsStore : public Store {
 public:
  RoundsStore(std::function<Shape(const std::string&)> shape, std::size_t page_size,
              std::chrono::microseconds patience)
      : shape_(std::move(shape)), page_size_(page_size), patience_(patience) {}

  std::string url(std::string_view path) const override { return "fake://" + std::string(path); }
  Capabilities capabilities() const override { return {.metadata_concurrency = window}; }
  Future<Page> list(const std::string& path) override { return page(path, 0); }
  Future<Entry> stat(const std::string& path) override {
    return later<Entry>([this, path] { return entry(url(path), std::string(base_name(path))); });
  }
  Future<void> make_directories(const std::string&, std::uint16_t) override { std::abort(); }
  Future<void> remove(const std::string&, bool) override { std::abort(); }
  Future<void> rename(const std::string&, const std::string&, RenameOptions) override {
    std::abort();
  }
  std::unique_ptr<Reader> open(const std::string&) override { std::abort(); }
  std::unique_ptr<Writer> create(const std::string&, CreateOptions) override { std::abort(); }
  std::unique_ptr<Writer> append(const std::string&) override { std::abort(); }

  std::atomic<std::size_t> calls = 0;
  std::atomic<std::size_t> rounds = 0;
  std::atomic<std::size_t> widest_round = 0;
  std::atomic<std::size_t> entries_served = 0;

 private:
  static Entry entry(std::string path, std::string name) {
    const auto type = name.starts_with('f') ? EntryType::file : EntryType::directory;
    return {.path = std::move(path), .name = std::move(name), .type = type};
  }

  Future<Page> page(const std::string& path, std::size_t first) {
    return later<Page>([this, path, first] {
      if (base_name(path).starts_with('f')) fail(ErrorCode::not_a_directory, "{}", path);
      const Shape shape = shape_(path);
      if (shape.error && first >= shape.fails_at) fail(*shape.error, "{}", path);
      const std::size_t total = shape.directories + shape.files;
      const std::size_t end = std::min(total, first + page_size_);
      Page result;
      for (std::size_t i = first; i < end; ++i) {
        result.entries.push_back(entry("", i < shape.directories
                                               ? "d" + std::to_string(i)
                                               : "f" + std::to_string(i - shape.directories)));
      }
      entries_served += end - first;
      if (end < total) result.next = [this, path, end] { return page(path, end); };
      return result;
    });
  }

  template <class T>
  Future<T> later(std::function<T()> work) {
    Promise<T> promise;
    auto future = promise.future();
    const std::scoped_lock lock(mutex_);
    ++calls;
    queue_.emplace_back(
        [promise = std::move(promise), work]() mutable { promise.set(attempt(work)); });
    called_.notify_one();
    return future;
  }

  void serve(const std::stop_token& stop) {
    std::mt19937 random(7);
    std::unique_lock lock(mutex_);
    while (called_.wait(lock, stop, [&] { return !queue_.empty(); })) {
      const std::size_t seen = queue_.size();
      const auto grew = [&] { return queue_.size() > seen; };
      if (seen < window && called_.wait_for(lock, stop, patience_, grew)) continue;
      auto round = std::exchange(queue_, {});
      ++rounds;
      widest_round = std::max(widest_round.load(), round.size());
      lock.unlock();
      std::ranges::shuffle(round, random);
      for (auto& answer : round) answer();
      lock.lock();
    }
  }

  std::function<Shape(const std::string&)> shape_;
  std::size_t page_size_;
  std::chrono::microseconds patience_;
  std::mutex mutex_;
  std::condition_variable_any called_;
  std::vector<std::move_only_function<void()>> queue_;
  std::jthread server_{[this](const std::stop_token& stop) { serve(stop); }};
};

std::shared_ptr<RoundsStore> store_of(std::function<Shape(const std::string&)> shape,
                                      std::size_t page_size = 3, int patience_us = 0) {
  return std::make_shared<RoundsStore>(std::move(shape), page_size,
                                       std::chrono::microseconds(patience_us));
}

std::shared_ptr<RoundsStore> store_of(std::map<std::string, Shape> shapes) {
  return store_of([shapes](const std::string& path) mutable { return shapes[path]; });
}

std::size_t depth_of(const std::string& path) {
  return static_cast<std::size_t>(std::ranges::count(path, '/')) - 1;
}

/// Each step as its path, after '<' if leaving and before '!' if unreadable.
Lines trace(const Location& root, WalkOptions options = {}, const std::string& skip_at = "") {
  Lines lines;
  Walker walker(root, std::move(options));
  while (const WalkStep* step = walker.next()) {
    EXPECT_EQ(step->entry.path, "fake://" + step->path);
    EXPECT_EQ(step->depth, depth_of(step->path) - depth_of(root.path));
    if (step->depth > 0) {
      EXPECT_EQ(join_path(root.path, step->entry.relative), step->path);
    }
    lines.push_back((step->leaving ? "<" : "") + step->path + (step->error ? "!" : ""));
    if (lines.back() == skip_at) walker.skip_rest(1);
  }
  return lines;
}

TEST(Walker, GivesRandomTreesInOrder) {
  for (std::size_t seed = 0; seed < 20; ++seed) {
    const auto hash = [seed](const std::string& path) {
      return std::hash<std::string>{}(path + std::to_string(seed));
    };
    const auto shape = [&](const std::string& path) {
      return Shape{depth_of(path) < 4 ? hash(path) % 6 : 0, hash(path) / 8 % 8};
    };
    const auto wanted = [&](const std::string& path) { return hash(path) / 64 % 5 != 0; };
    Lines expected;
    const std::function<void(const std::string&)> add = [&](const std::string& path) {
      for (std::size_t i = 0; i < shape(path).directories; ++i) {
        const std::string child = path + "/d" + std::to_string(i);
        expected.push_back(child);
        if (!wanted(child)) continue;
        add(child);
        expected.push_back("<" + child);
      }
      for (std::size_t i = 0; i < shape(path).files; ++i) {
        expected.push_back(path + "/f" + std::to_string(i));
      }
    };
    add("/r");
    const auto enter = [&, caller = std::this_thread::get_id()](const WalkStep& step) {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      return wanted(step.path);
    };
    ASSERT_EQ(trace({store_of(shape), "/r"}, {.enter = enter}), expected) << seed;
  }
}

TEST(Walker, ReadsASmallDirectoryWithOneCall) {
  const auto store = store_of({{"/r", {.files = 2}}});
  EXPECT_EQ(trace({store, "/r"}), (Lines{"/r/f0", "/r/f1"}));
  EXPECT_EQ(store->calls, 1);
  EXPECT_EQ(trace({store, "/r"}, {.with_root = true}), (Lines{"/r", "/r/f0", "/r/f1", "</r"}));
  EXPECT_EQ(trace({store, "/r/f0"}), (Lines{"/r/f0"}));
}

TEST(Walker, ReportsUnreadableDirectoriesAndOmitsVanishedOnes) {
  const auto store = store_of({{"/r", {.directories = 4}},
                               {"/r/d0", {.error = ErrorCode::permission_denied}},
                               {"/r/d1", {.error = ErrorCode::not_found}},
                               {"/r/d2", {0, 4, ErrorCode::permission_denied, 3}},
                               {"/r/d3", {0, 4, ErrorCode::not_found, 3}}});
  EXPECT_EQ(trace({store, "/r"}),
            (Lines{"/r/d0!", "</r/d0!", "/r/d2", "/r/d2/f0", "/r/d2/f1", "/r/d2/f2", "</r/d2!",
                   "/r/d3", "/r/d3/f0", "/r/d3/f1", "/r/d3/f2", "</r/d3"}));
  EXPECT_EQ(trace({store, "/r/d0"}, {.with_root = true}), (Lines{"/r/d0!", "</r/d0!"}));
  for (const char* root : {"/r/d0", "/r/d1", "/r/d2", "/r/d3"})
    EXPECT_THROW(trace({store, root}), Error);
}

TEST(Walker, StopsWhenTheStoreIsLostOrTheCallerCancels) {
  const auto store = store_of({{"/r", {1}}, {"/r/d0", {.error = ErrorCode::connection}}});
  EXPECT_TRUE(failed_with(attempt([&] { trace({store, "/r"}); }), ErrorCode::connection));
  std::stop_source stop;
  const CancelScope scope(stop.get_token());
  const auto enter = [&](const WalkStep&) { return stop.request_stop(); };
  EXPECT_TRUE(
      failed_with(attempt([&] { trace({store, "/r"}, {.enter = enter}); }), ErrorCode::cancelled));
}

TEST(Walker, SkipsTheRestOfADirectory) {
  const auto store = store_of([](const std::string& path) {
    if (path == "/r") return Shape{2};
    return path.starts_with("/r/d0") && depth_of(path) < 4 ? Shape{5, 5} : Shape{0, 1};
  });
  EXPECT_EQ(trace({store, "/r"}, {}, "/r/d0/d0"),
            (Lines{"/r/d0", "/r/d0/d0", "</r/d0/d0", "</r/d0", "/r/d1", "/r/d1/f0", "</r/d1"}));
}

TEST(Walker, KeepsTheWindowFull) {
  const auto shape = [](const std::string& path) {
    return std::array{Shape{50}, Shape{100}, Shape{0, 20}}.at(depth_of(path));
  };
  const auto store = store_of(shape, 1000, 50'000);
  Walker walker({store, "/r"}, {});
  while (walker.next() != nullptr) {
  }
  EXPECT_EQ(store->calls, 5051);
  EXPECT_EQ(store->widest_round, window);
  EXPECT_LT(store->rounds, 5051 / window * 5 / 4);
}

TEST(Walker, HoldsABoundedNumberOfEntriesAmongHugeSiblings) {
  const auto store = store_of(
      [](const std::string& path) { return path == "/r" ? Shape{40} : Shape{0, 10'000}; }, 1000);
  Walker walker({store, "/r"}, {});
  std::size_t given = 0;
  std::size_t most_held = 0;
  while (const WalkStep* step = walker.next()) {
    if (!step->leaving) most_held = std::max(most_held, store->entries_served - ++given);
  }
  EXPECT_EQ(given, 400'040);
  EXPECT_LT(most_held, 100'000);
}

}  // namespace
}  // namespace howdah
