// What a cloud module implements: one bucket or container, as single requests. Directories, order,
// batching, threads and every retry are above this, in object_store.h, so the SDK's own retries are
// off. Calls block, come from many threads, and never throw (base/module.h).
#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "base/error.h"
#include "howdah/entry.h"

namespace howdah::object {

enum class Fault : std::uint8_t {
  /// The answer stands: asking again would give the same.
  final,
  /// The server asks for a slower pace (429, 503), or to try again. It changed nothing.
  throttled,
  /// No server was reached, so nothing was sent.
  unreached,
  /// The reply was lost or was a server error (500, 502, 504): a change may have been made.
  maybe_applied,
};

/// The message gives the cause and the mend, with no secret; the caller adds the path. A missing
/// key or bucket is `not_found`. A Condition that does not hold is `changed`, whichever it was.
/// A call ends as `cancelled` within a second of its thread's cancellation, and as `timeout` when
/// the server goes silent.
struct Failure {
  Error error;
  Fault fault = Fault::final;
  /// The pause that the server asked for, if any.
  Duration retry_after{};
};

template <class T>
using Reply = std::expected<T, Failure>;

/// The name of the user metadata that holds `WriteOptions::stamp`.
inline constexpr std::string_view stamp_name = "howdahwrite";

struct Object {
  /// Literal, with no '/' put before it.
  std::string key;
  std::uint64_t size = 0;
  std::optional<Timestamp> modified;
  /// What conditions compare: an ETag or a generation. `list` spells it as `head` does.
  std::string version;
  /// The stamp that it was written with, if any. Only `head` need give it.
  std::string stamp;
  /// A real directory, or a blob with hdi_isfolder=true.
  bool is_directory = false;
  std::string owner;
  std::string group;
  std::optional<std::uint16_t> permissions;
};

struct ListRequest {
  std::string prefix;
  /// Keys with a '/' after the prefix are rolled up into `Listing::prefixes`.
  bool delimited = true;
  std::size_t max_keys = 1000;
  /// The last page's `next_token`.
  std::string token;
};

/// Both lists are in the byte order of their keys, and so are the pages. Any page may be empty.
/// With a Hierarchy, a directory is among `objects` instead, and its key has no final '/'.
struct Listing {
  std::vector<Object> objects;
  /// Whole, from the bucket's root to the final '/'.
  std::vector<std::string> prefixes;
  /// Empty on the last page.
  std::string next_token;
};

/// What must be at a key for a write to take effect. The server checks it atomically.
struct Condition {
  bool absent = false;
  /// If not empty, this version.
  std::string version;
};

struct WriteOptions {
  Condition condition;
  /// Letters and digits to keep as metadata. They tell whose write it was after a lost reply.
  std::string stamp;
};

struct Part {
  /// From 0, and from the start of what this Upload is given.
  std::size_t index = 0;
  std::uint64_t offset = 0;
  /// Never empty; a multiple of 8 MiB in every part but the last.
  std::string_view bytes;
  bool last = false;
};

/// An object that is sent in parts, and shows only once complete. Any call may be repeated after a
/// failure that is not final. Dropping it sends nothing.
class Upload {
 public:
  virtual ~Upload() = default;

  /// From several threads at once.
  virtual Reply<void> put_part(const Part& part) = 0;
  /// Applies the condition, and gives the new version.
  virtual Reply<std::string> complete() = 0;
  /// Frees what was sent. It never harms the object at the key, even if `complete` did succeed.
  virtual Reply<void> abort() = 0;
};

/// The calls of a bucket whose directories are real. Writing a key there makes its parents.
class Hierarchy {
 public:
  virtual ~Hierarchy() = default;

  /// With its parents. `changed` if anything is there.
  virtual Reply<void> make_directory(const std::string& key) = 0;
  /// Atomic. `changed` if `to` exists and not `overwrite`; `not_found` without its parent.
  virtual Reply<void> rename(const std::string& from, const std::string& to, bool overwrite) = 0;
  /// To the end, following continuations. `not_empty` if it has entries and not `recursive`.
  virtual Reply<void> remove_directory(const std::string& key, bool recursive) = 0;
};

struct Traits {
  /// The most keys in one `remove`.
  std::size_t max_batch = 1;
  std::size_t max_parts = 10'000;
};

struct Removal {
  std::string key;
  /// If not empty, the version that is meant. Azure and GCS keep any other; S3 does not look.
  std::string version;
};

/// Takes a body's bytes in order. False ends the request, with any failure.
using BodySink = std::function<bool(std::string_view)>;

class Bucket {
 public:
  virtual ~Bucket() = default;

  /// Contacts no server.
  [[nodiscard]] virtual Traits traits() const = 0;
  /// Null if the namespace is flat. It may ask the server; the answer is kept above.
  virtual Reply<Hierarchy*> hierarchy() { return nullptr; }

  virtual Reply<Object> head(const std::string& key) = 0;
  /// A prefix that nothing has gives an empty page, or with a Hierarchy perhaps `not_found`.
  virtual Reply<Listing> list(const ListRequest& request) = 0;
  /// Gives `sink`, on the calling thread, the stored bytes of a range that is not empty: never an
  /// error's body, and never decompressed. `changed` unless the object has this `version`.
  virtual Reply<void> get(const std::string& key, const std::string& version, std::uint64_t offset,
                          std::uint64_t length, const BodySink& sink) = 0;

  /// A whole object, with a checksum that the server verifies. Gives the new version.
  virtual Reply<std::string> put(const std::string& key, std::string_view bytes,
                                 const WriteOptions& options) = 0;
  virtual Reply<std::unique_ptr<Upload>> start_upload(const std::string& key,
                                                      const WriteOptions& options) = 0;
  /// An Upload whose `length` bytes will follow those of `current`, which are not sent again: the
  /// store's own append, compose or part copy. The condition is `current`'s version. `unsupported`
  /// where that cannot be done for this object, which is then rewritten.
  virtual Reply<std::unique_ptr<Upload>> start_append(const Object& current, std::uint64_t length,
                                                      const WriteOptions& options) = 0;
  /// Copies that version of `from` inside the server, and gives the new version. `unsupported`
  /// where that cannot be done under these options; the bytes then pass through the client.
  virtual Reply<std::string> copy(const Object& from, const std::string& to,
                                  const WriteOptions& options) = 0;
  /// For a store whose copy takes several requests: an Upload that is given no part, and whose
  /// `complete` makes the copy. Null if `copy` is to be used.
  virtual Reply<std::unique_ptr<Upload>> start_copy(const Object& /*from*/,
                                                    const std::string& /*to*/,
                                                    const WriteOptions& /*options*/) {
    return nullptr;
  }
  /// An outcome for each, in order. A key that is not there may give success or `not_found`.
  virtual Reply<std::vector<Reply<void>>> remove(std::span<const Removal> keys) = 0;
  /// Writes what Hadoop's connector for this scheme takes for the empty directory `key`.
  virtual Reply<void> put_marker(const std::string& key) {
    return put(key + "/", {}, {}).transform([](const std::string&) {});
  }
};

}  // namespace howdah::object
