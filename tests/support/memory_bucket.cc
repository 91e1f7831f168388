#include "support/memory_bucket.h"

#include "base/time.h"

namespace howdah {

using object::Reply;

template <class Work>
auto MemoryBucket::serve(Work work) {
  return attempt([&] {
           before_();
           const std::scoped_lock lock(content_->mutex);
           return work();
         })
      .transform_error([](const Error& error) { return object::Failure{.error = error}; });
}

const MemoryBucket::Stored& MemoryBucket::find(const std::string& key) const {
  const auto found = content_->objects.find(key);
  if (found == content_->objects.end()) fail(ErrorCode::not_found, "no such key");
  return found->second;
}

Reply<object::Object> MemoryBucket::head(const std::string& key) {
  return serve([&] { return find(key).object; });
}

Reply<object::Listing> MemoryBucket::list(const object::ListRequest& request) {
  return serve([&] {
    object::Listing page;
    std::string last = request.token;
    for (const auto& [key, stored] : content_->objects) {
      if (!key.starts_with(request.prefix)) continue;
      const std::size_t slash =
          request.delimited ? key.find('/', request.prefix.size()) : std::string::npos;
      const std::string item = slash == std::string::npos ? key : key.substr(0, slash + 1);
      if (item <= last) continue;
      if (page.objects.size() + page.prefixes.size() == request.max_keys) {
        page.next_token = last;
        break;
      }
      slash == std::string::npos ? page.objects.push_back(stored.object)
                                 : page.prefixes.push_back(item);
      last = item;
    }
    return page;
  });
}

Reply<void> MemoryBucket::get(const std::string& key, const std::string& version,
                              std::uint64_t offset, std::uint64_t length,
                              const object::BodySink& sink) {
  return serve([&] {
           if (find(key).object.version != version) fail(ErrorCode::changed, "another version");
           return find(key).bytes.substr(offset, length);
         })
      .transform([&](const std::string& bytes) { sink(bytes); });
}

Reply<std::string> MemoryBucket::put(const std::string& key, std::string_view bytes,
                                     const object::WriteOptions& options) {
  static const Timestamp start = current_time();
  return serve([&] {
    const object::Condition& condition = options.condition;
    if ((condition.absent && content_->objects.contains(key)) ||
        (!condition.version.empty() && find(key).object.version != condition.version)) {
      fail(ErrorCode::changed, "the condition does not hold");
    }
    const object::Object made{.key = key,
                              .size = bytes.size(),
                              .modified = start + Duration(++content_->writes),
                              .version = std::to_string(content_->writes),
                              .stamp = options.stamp};
    content_->objects[key] = {.object = made, .bytes = std::string(bytes)};
    return made.version;
  });
}

Reply<std::vector<Reply<void>>> MemoryBucket::remove(std::span<const object::Removal> keys) {
  return serve([&] {
    for (const object::Removal& each : keys) content_->objects.erase(each.key);
    return std::vector<Reply<void>>(keys.size());
  });
}

std::shared_ptr<Store> open_memory_store(const std::shared_ptr<MemoryBucket::Content>& content,
                                         std::size_t page_size, MemoryBucket::Hook before) {
  auto configuration = std::make_shared<hadoop::Configuration>();
  configuration->set("howdah.object.page.size", std::to_string(page_size), "the test");
  return object::make_object_store({.configuration = configuration, .prefix = "mem://b"},
                                   [content, before = std::move(before)] {
                                     return std::make_unique<MemoryBucket>(content, before);
                                   });
}

}  // namespace howdah
