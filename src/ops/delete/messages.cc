#include "ops/delete/messages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <vector>

#include "base/number_in.h"
#include "ops/delete/restore.h"

namespace howdah {
namespace {

using Reply = MessagePipeline::Reply;

constexpr std::array<std::string_view, 5> status_keys{"status", "trash", "trash_id",
                                                      "contents_digest", "reason"};
constexpr auto result_keys = [] {
  std::array<std::string_view, entry_keys.size() + status_keys.size()> keys;
  std::ranges::copy(status_keys, std::ranges::copy(entry_keys, keys.begin()).out);
  return keys;
}();

/// Holds a pipeline back where two messages must not be in flight together.
class Pacer {
 public:
  Pacer(MessagePipeline& pipeline, const MessageRouter& router)
      : pipeline_(&pipeline), router_(&router) {}

  /// Call before starting on `location`. Returns false if the run has stopped meanwhile.
  bool wait_for_turn(const Location& location, bool alone = false) {
    // What fails one message tends to fail from the first, and then nothing else has begun.
    const bool probing = router_->stops_on_error() && started_++ < first_one_by_one;
    if (recent_.add_overlaps(location) || alone || probing) pipeline_->drain();
    return !router_->stopped();
  }

 private:
  static constexpr std::size_t first_one_by_one = 16;

  MessagePipeline* pipeline_;
  const MessageRouter* router_;
  RecentPaths recent_;
  std::size_t started_ = 0;
};

/// One pass of `delete` over its input.
class MessageDeleter {
 public:
  MessageDeleter(const Client& client, Deleter& deleter, int input_fd, MessageRouter& router,
                 Deleter::OnResult on_result, Deleter::OnNoMatch on_no_match)
      : client_(&client),
        deleter_(&deleter),
        router_(&router),
        on_result_(std::move(on_result)),
        on_no_match_(std::move(on_no_match)),
        input_(input_fd),
        pipeline_(input_, router),
        pacer_(pipeline_, router) {}

  void run(const std::function<const DeleteOptions&(const Message&)>& options_for) {
    pipeline_.run(paths_in_flight,
                  [&](const Message& message) { return start(options_for(message), message); });
  }

 private:
  Future<Reply> start(const DeleteOptions& options, const Message& message) {
    std::vector<DeleteRequest> requests;
    for (const std::string& path : options.paths) {
      DeleteRequest& request = requests.emplace_back(deleter_->prepare(path, options));
      request.expected = expected_of(message, path, request.location);
      request.missing_ok = false;  // The router tells a missing path by its error.
    }
    const bool single = requests.size() == 1 && requests.front().is_single();
    if (!pacer_.wait_for_turn(requests.front().location, !single)) return {};
    if (!single) {
      for (const DeleteRequest& request : requests) run_alone(request, message);
      return {};
    }
    return Deleter::start(requests.front()).map([this](Result<DeleteResult> ended) {
      DeleteResult result = unwrap(std::move(ended));
      if (result.error) throw Error(*result.error);
      return Reply(
          [this, result = std::move(result)](const Message& same) { print(same, result); });
    });
  }

  /// The message fails with its first entry that does, once the others are done.
  void run_alone(const DeleteRequest& request, const Message& message) {
    const std::string url = request.location.url();
    std::optional<Error> first;
    const bool matched = Deleter::run(request, [&](const DeleteResult& result) {
      const bool undone = result.error && result.status != DeleteStatus::trashed;
      if (undone && result.status == DeleteStatus::not_found) return router_->not_found(message);
      if (!first) first = result.error;
      if (!undone || result.entry.path != url) print(message, result);
    });
    if (first) throw Error(*first);
    if (!matched && on_no_match_) on_no_match_(url);
  }

  /// A message that names some other entry says nothing about this one.
  Expected expected_of(const Message& message, std::string_view path, const Location& location) {
    if (const auto described = message.header("path"); described && *described != path) {
      const Result<std::string> url =
          attempt([&] { return client_->connections().resolve(*described, Intent::read).url(); });
      if (url && *url != location.url()) return {};
    }
    const auto text = [&](std::string_view key) {
      return std::optional<std::string>(message.header(key));
    };
    Expected expected{.type = text("type"),
                      .size = text("size"),
                      .modified = text("modified"),
                      .digest = text("contents_digest")};
    // Other programs' messages have types of their own.
    if (expected.type != "file" && expected.type != "directory" && expected.type != "link") {
      expected.type.reset();
    }
    return expected;
  }

  void print(const Message& message, const DeleteResult& result) {
    write_delete_result(router_->results(), message, result);
    on_result_(result);
  }

  const Client* client_;
  Deleter* deleter_;
  MessageRouter* router_;
  Deleter::OnResult on_result_;
  Deleter::OnNoMatch on_no_match_;
  LineInput input_;
  MessagePipeline pipeline_;
  Pacer pacer_;
};

/// All that `fd` gives, in a file without a name that can be read twice.
Descriptor spool(int fd) {
  constexpr std::string_view name = "the copy of standard input";
  Descriptor copy(::memfd_create("howdah-input", MFD_CLOEXEC));
  if (!copy.is_open()) throw system_error(errno, name);
  std::vector<char> buffer(std::size_t{1} << 16U);
  while (const std::size_t size = read_some(fd, buffer, "standard input")) {
    write_all(copy.get(), {buffer.data(), size}, name);
  }
  return copy;
}

int rewound(const Descriptor& file) {
  if (::lseek(file.get(), 0, SEEK_SET) < 0) throw system_error(errno, "standard input");
  return file.get();
}

/// Failures count for nothing here: the real run meets and reports them.
void count_messages(const Client& client, Binding<DeleteOptions>& options, int input_fd) {
  Output nowhere([](std::string_view) {});
  MessageRouter router({.on_error = OnError::keep_going}, nowhere, input_fd,
                       {.on_first_failure = [](const Error&) {}});
  DeleteOptions trial;
  check_max_files(client, *options.options().max_files, [&](Deleter& counter, const auto& add) {
    MessageDeleter(client, counter, input_fd, router, add, {})
        .run([&](const Message& message) -> const DeleteOptions& {
          trial = options.for_message(message);
          trial.dry_run = true;
          return trial;
        });
  });
}

Location location_in(const Client& client, const Message& message, std::string_view key) {
  const std::optional<std::string_view> path = message.header(key);
  if (!path) fail(ErrorCode::bad_input, "it has no '{}'; give restore the lines of delete", key);
  return client.connections().resolve(*path, Intent::change);
}

/// 0 if the message has none.
std::uint64_t trash_id_in(const Message& message) {
  const auto id = number_in<std::uint64_t>(message.header("trash_id").value_or("0"));
  if (!id) {
    fail(ErrorCode::bad_input, "its 'trash_id' is no number; give restore the lines of delete");
  }
  return *id;
}

/// The reply for a line of `delete` that stands for nothing in the trash; none for any other.
Future<Reply> skip_untrashed(const Message& message, Output& results) {
  const std::optional<std::string_view> status = message.header("status");
  if (status != "deleted" && status != "would-delete" && status != "restored") return {};
  return Future<Reply>(Reply([&results](const Message& same) {
    JsonWriter json = begin_result(results, same, status_keys);
    results.end_line(json.field("status", "skipped").field("reason", "not-in-trash"));
  }));
}

}  // namespace

void write_delete_result(Output& results, const Message& message, const DeleteResult& result) {
  JsonWriter json = begin_result(results, message, result_keys);
  if (result.entry.name.empty()) {
    json.field("path", result.entry.path);
  } else {
    json.entry_fields(result.entry);
  }
  json.field("status", status_name(result.status));
  if (!result.trash.empty()) json.field("trash", result.trash);
  // As text, since not every JSON reader keeps 64 bits of a number.
  if (!result.trash.empty() && result.entry.id != 0)
    json.field("trash_id", std::to_string(result.entry.id));
  if (!result.digest.empty()) json.field("contents_digest", result.digest);
  if (!result.reason.empty()) json.field("reason", result.reason);
  if (result.error && result.status != DeleteStatus::not_found) json.field("error", *result.error);
  results.end_line(json);
}

void delete_messages(const Client& client, Binding<DeleteOptions>& options, int input_fd,
                     MessageRouter& router, const Deleter::OnResult& on_result,
                     const Deleter::OnNoMatch& on_no_match) {
  const std::optional<std::uint64_t> max_files = options.options().max_files;
  Descriptor copy;
  if (max_files) {
    copy = spool(input_fd);
    count_messages(client, options, rewound(copy));
    input_fd = rewound(copy);
  }
  Deleter deleter(client, max_files);
  MessageDeleter(client, deleter, input_fd, router, on_result, on_no_match)
      .run([&](const Message& message) -> const DeleteOptions& {
        return options.for_message(message);
      });
}

void restore_messages(const Client& client, LineInput& input, MessageRouter& router,
                      const std::function<void(const Message&)>& on_restored) {
  MessagePipeline pipeline(input, router);
  Pacer pacer(pipeline, router);
  const auto print = [&](const Message& message) {
    JsonWriter json = begin_result(router.results(), message, status_keys);
    router.results().end_line(json.field("status", "restored"));
    on_restored(message);
  };
  pipeline.run(paths_in_flight, [&](const Message& message) {
    if (auto skip = skip_untrashed(message, router.results()); skip.valid()) return skip;
    const Location trash = location_in(client, message, "trash");
    const Location original = location_in(client, message, "path");
    if (!pacer.wait_for_turn(original)) return Future<Reply>();
    return start_restore(trash, original, trash_id_in(message))
        .map([&router, print](Result<void> moved) -> Reply {
          // The pipeline takes a missing path for no failure. Here it is a file that does not come
          // back.
          if (failed_with(moved, ErrorCode::not_found)) {
            return
                [&router, error = moved.error()](const Message& same) { router.fail(same, error); };
          }
          unwrap(std::move(moved));
          return print;
        });
  });
}

}  // namespace howdah
