#include "store/object/object_store.h"

#include <algorithm>
#include <utility>

#include "base/fork.h"
#include "base/path.h"
#include "store/batch_removal.h"
#include "store/object/keys.h"
#include "store/object/mover.h"
#include "store/object/object_reader.h"
#include "store/object/object_writer.h"
#include "store/object/pager.h"
#include "store/object/vacancies.h"
#include "store/server_copy.h"

namespace howdah::object {
namespace {

Settings settings_of(const StoreRequest& request) {
  const auto count = [&](std::string_view key, std::int64_t usual, std::int64_t most) {
    const std::int64_t value = request.configuration->get_integer(key).value_or(usual);
    if (value < 1 || value > most) {
      fail(ErrorCode::configuration, "{} must be from 1 to {}", key, most);
    }
    return static_cast<std::size_t>(value);
  };
  return {.prefix = request.prefix,
          .page_size = count("howdah.object.page.size", 1000, 5000),
          .concurrency = count("howdah.object.concurrency", 32, 256),
          .patience = request.configuration
                          ->get_duration("howdah.object.throttle.patience", std::chrono::seconds(1))
                          .value_or(std::chrono::minutes(2)),
          .retries = request.retries,
          .retry_interval = request.retry_interval};
}

/// What a process has of a store. A child of `fork` makes its own.
struct Parts {
  Parts(const Settings& settings, const Connect& connect) : session(settings, connect) {}
  ~Parts() { session.stop(); }
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  /// For tasks: the store waits for them, so they must not be the ones to destroy it.
  std::shared_ptr<Session> borrowed_session() { return {std::shared_ptr<void>(), &session}; }

  Session session;
  Remover remover{session};
  Vacancies vacancies{session};
};

void refuse_directory(const Session& session, const std::optional<Object>& there) {
  if (there && there->is_directory) {
    throw session.error(ErrorCode::is_a_directory, there->key, "is a directory");
  }
}

Object find_file(Session& session, const std::string& key) {
  std::optional<Object> there = look_up(session, key);
  if (!there) throw session.missing(key);
  refuse_directory(session, there);
  return *std::move(there);
}

struct Claim {
  std::string key;
  std::optional<Object> there;
};

/// Refuses a path where no file is to be written.
Claim claim_file(Parts& parts, const std::string& path, bool may_exist) {
  Claim claim{.key = key_of(parts.session, path)};
  if (claim.key.ends_with(old_marker_suffix)) {
    throw parts.session.error(ErrorCode::invalid_path, claim.key, "would be taken for a directory");
  }
  claim.there = parts.vacancies.claim(claim.key);
  if (claim.there && !may_exist) {
    throw parts.session.error(ErrorCode::already_exists, claim.key, "already exists");
  }
  refuse_directory(parts.session, claim.there);
  return claim;
}

void make_directory(Parts& parts, const std::string& key) {
  Session& session = parts.session;
  const auto refuse_file = [&](const std::optional<Object>& there) {
    if (there && !there->is_directory) {
      throw session.error(ErrorCode::already_exists, key, "already exists, as a file");
    }
  };
  const std::optional<Object> there = parts.vacancies.claim(key);
  refuse_file(there);
  // A directory that is only a prefix gets a marker too, so that it outlasts its files.
  if (key.empty() || (there && !there->version.empty())) return;
  Hierarchy* const hierarchy = session.hierarchy();
  const Result<void> made = session.repeat(key, [&] {
    return hierarchy != nullptr ? hierarchy->make_directory(key) : session.bucket().put_marker(key);
  });
  if (failed_with(made, ErrorCode::changed)) return refuse_file(look_up(session, key));
  unwrap(made);
}

/// Of a file and a directory with one name, `recursive` takes the directory.
void remove_any(Parts& parts, const std::string& key, bool recursive) {
  const std::optional<Object> there = look_up(parts.session, key);
  if (!there) throw parts.session.missing(key);
  if (there->is_directory || (recursive && parts.session.hierarchy() == nullptr &&
                              !is_empty(parts.session.first_keys(prefix_of(key), 1)))) {
    return parts.remover.remove_directory(key, recursive);
  }
  Future<void> removed = parts.remover.start({.key = key});
  // The remover itself leaves out what was cancelled before it was sent.
  const CleanupScope until_answered(change_grace);
  const Result<Result<void>> ended = attempt([&] { return removed.result(); });
  if (ended) return unwrap(*ended);
  throw parts.session.error(ErrorCode::outcome_unknown, key,
                            "cancelled before the server answered");
}

class ObjectStore final : public Store,
                          public FlatListing,
                          public BatchRemoval,
                          public ServerCopy,
                          public std::enable_shared_from_this<ObjectStore> {
 public:
  ObjectStore(Settings settings, Connect connect)
      : settings_(std::move(settings)), connect_(std::move(connect)) {}

  [[nodiscard]] std::string url(std::string_view path) const override {
    return settings_.prefix + std::string(path);
  }

  /// The same with a Hierarchy: the answer needs no server, and a bucket can be reached both ways.
  [[nodiscard]] Capabilities capabilities() const override {
    return {.metadata_concurrency = settings_.concurrency,
            .transfer_concurrency = settings_.concurrency,
            .real_directories = false,
            .atomic_rename = false,
            .creates_whole = true,
            .cheap_sync = false};
  }

  Future<Entry> stat(const std::string& path) override {
    return call(path, [path](Parts& parts, const std::string& key) {
      std::optional<Object> there = look_up(parts.session, key);
      if (!there) throw parts.session.missing(key);
      Entry entry = entry_of(*std::move(there), std::string(base_name(path)));
      entry.path = parts.session.url(key);
      return entry;
    });
  }

  Future<Page> list(const std::string& path) override {
    return call(path, [](Parts& parts, const std::string& key) {
      return shallow(first_page(parts.session, key, false));
    });
  }

  Future<DeepPage> list_deep(const std::string& path) override {
    return call(path, [](Parts& parts, const std::string& key) {
      return first_page(parts.session, key, true);
    });
  }

  Future<void> make_directories(const std::string& path, std::uint16_t /*permissions*/) override {
    return call(path, make_directory);
  }

  Future<void> remove(const std::string& path, bool recursive) override {
    return call(path, [recursive](Parts& parts, const std::string& key) {
      remove_any(parts, key, recursive);
    });
  }

  Future<void> remove_listed(const std::string& path, const Entry& entry, bool recursive) override {
    if (entry.type != EntryType::directory) {
      return parts().remover.start({.key = path.substr(1), .version = entry.version});
    }
    return call(path, [recursive](Parts& parts, const std::string& key) {
      parts.remover.remove_directory(key, recursive);
    });
  }

  Future<void> rename(const std::string& from, const std::string& to,
                      RenameOptions options) override {
    return call(from, [to, options](Parts& parts, const std::string& key) {
      const std::string target = key_of(parts.session, to);
      // Only so that the name counts as in use: `move` looks for itself.
      std::ignore = attempt([&] { return parts.vacancies.claim(target); });
      move(parts.borrowed_session(), parts.remover, key, target, options.overwrite);
    });
  }

  Future<void> copy_file(const std::string& from, const std::string& to, bool replace) override {
    return call(from, [to, replace](Parts& parts, const std::string& key) {
      copy(parts.borrowed_session(), find_file(parts.session, key),
           claim_file(parts, to, replace).key, replace);
    });
  }

  std::unique_ptr<Reader> open(const std::string& path) override {
    Session& own = parts().session;
    return make_reader(session(), find_file(own, key_of(own, path)));
  }

  std::unique_ptr<Reader> open_listed(const std::string& path, const Entry& entry) override {
    if (entry.type != EntryType::file || entry.version.empty()) return open(path);
    return make_reader(session(),
                       {.key = path.substr(1), .size = entry.size, .version = entry.version});
  }

  std::unique_ptr<Writer> create(const std::string& path, CreateOptions options) override {
    return make_creator(session(), claim_file(parts(), path, options.replace).key, options);
  }

  std::unique_ptr<Writer> append(const std::string& path) override {
    Claim claim = claim_file(parts(), path, true);
    return make_appender(session(), std::move(claim.key), std::move(claim.there));
  }

 private:
  Parts& parts() { return parts_.get(settings_, connect_); }
  /// It keeps the store alive.
  std::shared_ptr<Session> session() { return {shared_from_this(), &parts().session}; }

  template <class Work>
  Future<std::invoke_result_t<Work, Parts&, std::string>> call(const std::string& path, Work work) {
    Parts& own = parts();
    return own.session.submit(
        [&own, path, work = std::move(work)] { return work(own, key_of(own.session, path)); });
  }

  Settings settings_;
  Connect connect_;
  PerProcess<Parts> parts_;
};

}  // namespace

std::shared_ptr<Store> make_object_store(const StoreRequest& request, Connect connect) {
  return std::make_shared<ObjectStore>(settings_of(request), std::move(connect));
}

}  // namespace howdah::object
