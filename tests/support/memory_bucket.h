// A bucket in memory, for keys that no server at hand can hold and for a fault at each request.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "store/object/object_store.h"

namespace howdah {

class MemoryBucket final : public object::Bucket {
 public:
  struct Stored {
    object::Object object;
    std::string bytes;
  };
  struct Content {
    std::mutex mutex;
    std::map<std::string, Stored> objects;
    /// Each write is a version, and a millisecond, later.
    std::int64_t writes = 0;
  };
  /// Runs before each request, which fails with what it throws.
  using Hook = std::function<void()>;

  MemoryBucket(std::shared_ptr<Content> content, Hook before)
      : content_(std::move(content)), before_(std::move(before)) {}

  [[nodiscard]] object::Traits traits() const override { return {.max_batch = 10}; }
  object::Reply<object::Object> head(const std::string& key) override;
  object::Reply<object::Listing> list(const object::ListRequest& request) override;
  object::Reply<void> get(const std::string& key, const std::string& version, std::uint64_t offset,
                          std::uint64_t length, const object::BodySink& sink) override;
  object::Reply<std::string> put(const std::string& key, std::string_view bytes,
                                 const object::WriteOptions& options) override;
  object::Reply<std::vector<object::Reply<void>>> remove(
      std::span<const object::Removal> keys) override;

  /// It has none of these.
  object::Reply<std::unique_ptr<object::Upload>> start_upload(
      const std::string& /*key*/, const object::WriteOptions& /*options*/) override {
    return unsupported();
  }
  object::Reply<std::unique_ptr<object::Upload>> start_append(
      const object::Object& /*current*/, std::uint64_t /*length*/,
      const object::WriteOptions& /*options*/) override {
    return unsupported();
  }
  object::Reply<std::string> copy(const object::Object& /*from*/, const std::string& /*to*/,
                                  const object::WriteOptions& /*options*/) override {
    return unsupported();
  }

 private:
  static std::unexpected<object::Failure> unsupported() {
    return std::unexpected(object::Failure{.error = {ErrorCode::unsupported, "unsupported"}});
  }
  template <class Work>
  auto serve(Work work);
  const Stored& find(const std::string& key) const;

  std::shared_ptr<Content> content_;
  Hook before_;
};

/// One client's store, at "mem://b".
std::shared_ptr<Store> open_memory_store(
    const std::shared_ptr<MemoryBucket::Content>& content, std::size_t page_size = 1000,
    MemoryBucket::Hook before = [] {});

}  // namespace howdah
