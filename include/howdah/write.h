#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "howdah/client.h"
#include "howdah/error.h"

namespace howdah {

/// Each mode makes a missing file and its parents.
enum class WriteMode : std::uint8_t {
  append,
  /// Never alters a file that exists. The new one shows whole or not at all.
  create,
  /// The file shows its old content until the new is whole.
  overwrite,
};

enum class IfExists : std::uint8_t { fail, skip };

struct WriteOptions {
  /// A template: ${key} and ${key=default} give a message's header, <date> and <time> the local
  /// clock, and <counter> or <counter:6> the next number whose name is free.
  std::string path = "file:/tmp/file_<counter>.txt";
  /// Else the message's header "storage.writeMode", else `append`.
  std::optional<WriteMode> mode;
  /// What `create` does about a file that exists; by default it fails.
  std::optional<IfExists> if_exists;
  /// Follows each body.
  std::string separator;
  /// A file, in any store, whose content is the body. For messages it is a template of headers.
  std::string body_from;
  /// Lets `write_stream` overwrite data with empty input.
  bool allow_empty = false;
};

enum class WriteStatus : std::uint8_t {
  /// The bytes are on disk.
  written,
  /// The file exists, and `IfExists::skip` left it alone.
  skipped,
  /// Only from a MessageWriter. Nothing was written, unless the code is `outcome_unknown`.
  failed,
};

struct WriteResult {
  WriteStatus status = WriteStatus::written;
  /// The file, with scheme and authority; empty if the message failed before it had one.
  std::string target;
  /// The same, relative or absolute as the template was.
  std::string path;
  std::uint64_t bytes = 0;
  std::optional<Error> error;
};

/// Writes one body: `body`, or the file `options.body_from`.
WriteResult write(const Client& client, const WriteOptions& options, std::string_view body = {});

/// Writes all that descriptor `fd` gives as one body, of any size. If an append fails or is
/// cancelled, the file keeps the part that had arrived.
WriteResult write_stream(const Client& client, const WriteOptions& options, int fd);

/// Writes many messages, to many files at once. Those for one file keep their order, and appends
/// share their syncs. For one thread at a time.
///
///     howdah::MessageWriter writer(client, {.path = "/logs/${topic}.log"}, on_result);
///     writer.add({{"topic", "web"}}, "GET /\n");
///     writer.close();
class MessageWriter {
 public:
  using Headers = std::map<std::string, std::string>;
  /// Called once for each message, in their order, from within `add`, `flush` and `close`. A
  /// failed message does not stop the others.
  using OnResult = std::function<void(const WriteResult&)>;

  MessageWriter(const Client& client, WriteOptions options, OnResult on_result);
  /// Without `close`, a message that has had no result may or may not be written.
  ~MessageWriter();
  MessageWriter(const MessageWriter&) = delete;
  MessageWriter& operator=(const MessageWriter&) = delete;

  /// Copies the message, and waits only if too many are in flight.
  void add(const Headers& headers, std::string_view body = {});
  /// Returns once every message has had its result. Call it before a pause.
  void flush();
  /// Flushes, and closes the files. If the thread is cancelled, it gives the results of whatever
  /// was written before it throws.
  void close();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace howdah
