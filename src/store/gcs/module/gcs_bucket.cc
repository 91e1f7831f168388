#include <map>
#include <mutex>
#include <set>

#include "base/backoff.h"
#include "base/worker_pool.h"
#include "store/gcs/module/service.h"
#include "store/object/aside.h"

namespace howdah::gcs {
namespace {

using namespace std::chrono_literals;
using object::Object;
using object::Reply;
using object::Upload;
using object::WriteOptions;

constexpr std::size_t most_compose_sources = 32;

/// Sends each part as a hidden object beside the key, and composes them.
class ComposedUpload final : public Upload {
 public:
  /// `start` is the object that the parts follow, if they do.
  ComposedUpload(Service& service, std::string key, const WriteOptions& options,
                 const std::optional<ObjectMetadata>& start)
      : service_(&service),
        key_(std::move(key)),
        condition_(options.condition),
        properties_(properties_for(options, start.value_or(ObjectMetadata()))),
        aside_(key_) {
    if (start) start_ = {.object_name = key_, .if_generation_match = start->generation()};
  }

  Reply<void> put_part(const object::Part& part) override {
    return guarded([&] {
      const std::string name = temporary("part", part.index);
      service_->insert(name, part.bytes, part_properties(), {});
      const std::scoped_lock lock(mutex_);
      parts_[part.index] = name;
    });
  }

  Reply<std::string> complete() override {
    auto version = guarded([&] {
      while (parts_.size() >= most_compose_sources) join_first_parts();
      std::vector<ComposeSourceObject> sources;
      if (start_) sources.push_back(*start_);
      for (const auto& [index, name] : parts_) sources.push_back({.object_name = name});
      return service_->compose(key_, std::move(sources), properties_, condition_);
    });
    if (version) {
      std::ignore = abort();
    } else if (start_ && version.error().error.code() == ErrorCode::not_found) {
      version.error().error = {ErrorCode::changed, "it was removed meanwhile"};
    }
    return version;
  }

  Reply<void> abort() override {
    const CleanupScope cleanup;
    return guarded([&] {
      WorkerPool pool(16);
      std::vector<Future<Reply<void>>> removals;
      removals.reserve(temporaries_.size());
      for (const std::string& name : temporaries_) {
        removals.push_back(pool.submit([&] { return remove_temporary(name); }));
      }
      Reply<void> outcome;
      for (auto& removal : removals) {
        if (Reply<void> removed = removal.get(); !removed) outcome = std::move(removed);
      }
      if (!outcome) throw cloud::Failed(outcome.error());
      temporaries_.clear();
    });
  }

 private:
  /// It is noted before it is sent, since a request that fails may still make it.
  std::string temporary(std::string_view kind, std::size_t number) {
    const std::scoped_lock lock(mutex_);
    return *temporaries_.insert(aside_.key(fmt::format("{}{}", kind, number))).first;
  }

  /// What is composed must be of one storage class. No part may be less protected than the whole.
  [[nodiscard]] ObjectMetadata part_properties() const {
    return properties_for({})
        .set_storage_class(properties_.storage_class())
        .set_kms_key_name(properties_.kms_key_name());
  }

  void join_first_parts() {
    const auto last = std::next(parts_.begin(), most_compose_sources - 1);
    std::vector<ComposeSourceObject> sources;
    for (auto each = parts_.begin(); each != std::next(last); ++each) {
      sources.push_back({.object_name = each->second});
    }
    const std::string name = temporary("joined", last->first);
    service_->compose(name, std::move(sources), part_properties(), {});
    parts_.erase(parts_.begin(), last);
    last->second = name;
  }

  /// It tries again by itself: once `complete` has succeeded, nobody else will.
  [[nodiscard]] Reply<void> remove_temporary(const std::string& name) const {
    for (Backoff pauses(100ms, 2s, 10s);;) {
      auto removed = guarded([&] { service_->remove(name); });
      if (removed || removed.error().error.code() == ErrorCode::not_found) return {};
      if (removed.error().fault == object::Fault::final || !pauses.sleep()) return removed;
    }
  }

  Service* service_;
  std::string key_;
  object::Condition condition_;
  ObjectMetadata properties_;
  std::optional<ComposeSourceObject> start_;
  object::Aside aside_;
  std::mutex mutex_;
  std::map<std::size_t, std::string> parts_;
  std::set<std::string> temporaries_;
};

class GcsBucket final : public object::Bucket {
 public:
  explicit GcsBucket(const Settings& settings) : service_(settings) {}

  [[nodiscard]] object::Traits traits() const override { return {}; }

  Reply<Object> head(const std::string& key) override {
    return guarded([&] { return object_of(service_.describe(key)); });
  }

  Reply<object::Listing> list(const object::ListRequest& request) override {
    return guarded([&] { return service_.list(request); });
  }

  Reply<void> get(const std::string& key, const std::string& version, std::uint64_t offset,
                  std::uint64_t length, const object::BodySink& sink) override {
    return guarded([&] { service_.read(key, version, offset, length, sink); });
  }

  Reply<std::string> put(const std::string& key, std::string_view bytes,
                         const WriteOptions& options) override {
    return guarded(
        [&] { return service_.insert(key, bytes, properties_for(options), options.condition); });
  }

  Reply<std::unique_ptr<Upload>> start_upload(const std::string& key,
                                              const WriteOptions& options) override {
    return guarded([&]() -> std::unique_ptr<Upload> {
      return std::make_unique<ComposedUpload>(service_, key, options, std::nullopt);
    });
  }

  Reply<std::unique_ptr<Upload>> start_append(const Object& current, std::uint64_t /*length*/,
                                              const WriteOptions& options) override {
    return guarded([&]() -> std::unique_ptr<Upload> {
      const WriteOptions onto{.condition = {.version = current.version}, .stamp = options.stamp};
      return std::make_unique<ComposedUpload>(service_, current.key, onto,
                                              service_.describe(current.key, current.version));
    });
  }

  Reply<std::string> copy(const Object& from, const std::string& to,
                          const WriteOptions& options) override {
    return guarded([&] {
      const ObjectMetadata source = service_.describe(from.key, from.version);
      return service_.rewrite(source, to, properties_for(options, source), options.condition);
    });
  }

  Reply<std::vector<Reply<void>>> remove(std::span<const object::Removal> keys) override {
    std::vector<Reply<void>> outcomes;
    for (const object::Removal& each : keys) {
      outcomes.push_back(guarded([&] { service_.remove(each.key, each.version); }));
    }
    return outcomes;
  }

 private:
  Service service_;
};

class SdkModule final : public GcsModule {
 public:
  Result<std::unique_ptr<object::Bucket>> open(const Settings& settings) override {
    return attempt(
        [&]() -> std::unique_ptr<object::Bucket> { return std::make_unique<GcsBucket>(settings); });
  }
};

}  // namespace
}  // namespace howdah::gcs

HOWDAH_MODULE(howdah::gcs::GcsModule, howdah::gcs::SdkModule)
