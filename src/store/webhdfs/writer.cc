#include "store/webhdfs/writer.h"

#include <thread>

#include "store/webhdfs/outgoing_file.h"

namespace howdah::webhdfs {
namespace {

/// HttpFS and gateways give up on a request that is silent for as little as ten seconds.
constexpr auto longest_pause = std::chrono::seconds(4);

/// What the writer shares with the thread that ends a request when the input pauses.
struct Shared {
  std::shared_ptr<Site> site;
  std::optional<OutgoingFile> file;
  std::optional<Error> failure;
  Deadline last_use;
  /// Only one of the two threads has the file at a time.
  bool in_use = false;
  std::mutex mutex;
  std::condition_variable_any released;
  std::jthread watcher;

  /// Keeps the first failure, and gives it from then on.
  template <class Step>
  Result<void> use(Step step) {
    std::unique_lock lock(mutex);
    wait(released, lock, [this] { return !in_use; });
    if (failure) return std::unexpected(*failure);
    in_use = true;
    lock.unlock();
    Result<void> done = attempt(step);
    lock.lock();
    if (!done) failure = done.error();
    in_use = false;
    released.notify_all();
    return done;
  }

  void watch() {
    const auto end_if_paused = [this] {
      if (file->must_not_pause() && Clock::now() - last_use > longest_pause) file->flush();
    };
    do {
      sleep_for(longest_pause / 4);
    } while (use(end_if_paused));
  }
};

class WebWriter final : public Writer {
 public:
  enum class Kind : std::uint8_t { created, appended };

  WebWriter(std::shared_ptr<Site> site, const std::string& path, std::string url,
            CreateOptions options, Kind kind)
      : url_(std::move(url)), kind_(kind) {
    shared_->site = std::move(site);
    shared_->file.emplace(shared_->site->service(), path, options);
  }

  WebWriter(const WebWriter&) = delete;
  WebWriter& operator=(const WebWriter&) = delete;

  ~WebWriter() override {
    if (!process_.is_current()) {
      std::ignore = shared_.release();  // The parent's.
    } else if (shared_) {
      std::ignore = attempt([this] { abort(); });
    }
  }

  void open() {
    unwrap(
        shared_->use([&] { kind_ == Kind::created ? file().create() : file().open_to_append(); }));
  }

  void write(std::string_view bytes) override {
    use([&] {
      file().write(bytes);
      if (!file().must_not_pause() || shared_->watcher.joinable()) return;
      shared_->watcher = std::jthread([shared = shared_.get()](const std::stop_token& stop) {
        const CancelScope scope(stop);
        std::ignore = attempt([&] { shared->watch(); });
      });
    });
  }

  void flush() override {
    use([&] { file().flush(); });
  }
  void sync() override { flush(); }

  void commit() override {
    use([&] {
      throw_if_cancelled();
      file().commit();
    });
    shared_.reset();
  }

 private:
  OutgoingFile& file() { return *shared_->file; }

  template <class Step>
  void use(Step step) {
    if (!shared_ || !process_.is_current()) {
      fail(ErrorCode::usage, "{}: the writer is closed, or belongs to another process", url_);
    }
    const Result<void> done = shared_->use([&] {
      step();
      shared_->last_use = Clock::now();
    });
    if (!done) throw explain(done.error());
  }

  [[nodiscard]] Error explain(const Error& error) const {
    const auto as = [&](ErrorCode code, std::string_view message) {
      return Error(code, fmt::format("{}: {}", url_, message), error.remote_type(), error.trace());
    };
    const ErrorCode code = error.code();
    if (code == ErrorCode::not_found || code == ErrorCode::changed) {
      return as(ErrorCode::changed, "was removed or replaced while being written");
    }
    if (kind_ == Kind::created) {
      // The file is removed, so nothing is in doubt.
      return as(code == ErrorCode::outcome_unknown ? ErrorCode::connection : code, error.message());
    }
    if (code == ErrorCode::cancelled || added_nothing(error)) return error.about(url_);
    return as(ErrorCode::outcome_unknown,
              fmt::format("some of the bytes may have been appended; check the file's end before "
                          "trying again ({})",
                          error.message()));
  }

  void abort() {
    shared_->watcher = {};
    const CleanupScope cleanup;
    if (kind_ == Kind::created) {
      file().discard(shared_->failure.transform(&Error::code));
    } else if (!shared_->failure && file().is_streaming()) {
      file().commit();  // It keeps whole writes whole.
    }
  }

  const std::string url_;
  const Kind kind_;
  ProcessMark process_;
  /// Null once committed.
  std::unique_ptr<Shared> shared_ = std::make_unique<Shared>();
};

std::unique_ptr<Writer> opened(std::unique_ptr<WebWriter> writer) {
  throw_if_cancelled();
  writer->open();
  return writer;
}

}  // namespace

std::unique_ptr<Writer> create_file(std::shared_ptr<Site> site, const std::string& path,
                                    std::string url, CreateOptions options) {
  return opened(std::make_unique<WebWriter>(std::move(site), path, std::move(url), options,
                                            WebWriter::Kind::created));
}

std::unique_ptr<Writer> append_to_file(std::shared_ptr<Site> site, const std::string& path,
                                       std::string url) {
  return opened(std::make_unique<WebWriter>(std::move(site), path, std::move(url),
                                            CreateOptions{.appendable = true},
                                            WebWriter::Kind::appended));
}

}  // namespace howdah::webhdfs
