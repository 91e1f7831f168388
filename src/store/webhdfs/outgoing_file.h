#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "store/webhdfs/upload.h"

namespace howdah::webhdfs {

/// Turns a writer's calls into as few requests as it can: little is kept until `flush`, and much is
/// streamed. Nothing holds the file between requests. One thread at a time.
///
/// Only CREATE can have its blocks synced to disk, so a new file's bytes travel in one if they can:
/// the empty file that has claimed the name gives way to it.
class OutgoingFile {
 public:
  OutgoingFile(Service& service, std::string path, CreateOptions options);

  // One of these comes first.
  void create();
  void open_to_append();

  void write(std::string_view bytes);
  /// Ends the request under way, which closes the file.
  void flush();
  void commit();
  /// Removes a file that `create` made. `failure` is what stopped it, if anything did.
  void discard(std::optional<ErrorCode> failure);

  [[nodiscard]] bool is_streaming() const { return stream_.has_value(); }
  /// Whether a request is open on a server that would give up on a pause.
  [[nodiscard]] bool must_not_pause() const { return stream_ && route_.through_gateway; }

 private:
  void claim();
  void pin();
  void release_claim();
  void send(std::string_view bytes);
  void start_stream(std::string_view first);
  void drain();

  Service& service_;
  const std::string path_;
  const CreateOptions options_;
  const std::size_t capacity_;
  std::optional<PinnedFile> file_;
  /// The next request is a CREATE.
  bool is_new_ = false;
  /// A CREATE has been sent whose file is not pinned.
  bool holds_name_ = false;
  std::string buffer_;
  Route route_;
  std::optional<Upload> stream_;
};

}  // namespace howdah::webhdfs
