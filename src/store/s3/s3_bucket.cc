#include "store/s3/s3_bucket.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "net/url.h"
#include "store/s3/conditions.h"
#include "store/s3/properties.h"
#include "store/s3/replies.h"
#include "store/s3/writes.h"

namespace howdah::s3 {
namespace {

using object::Failure;
using object::Object;
using object::Reply;
using object::Upload;
using object::WriteOptions;

constexpr std::size_t max_page = 1000;
/// A server takes 1,000, but works through them one by one.
constexpr std::size_t max_batch = 250;
/// Every part of an upload but the last must have this much.
constexpr std::uint64_t least_part_bytes = std::uint64_t{5} << 20U;

/// XML cannot hold control characters, and its readers may drop white space at either end.
bool fits_in_xml(std::string_view key) {
  return std::ranges::none_of(key, [](char c) { return c >= 0 && c < ' '; }) &&
         !key.starts_with(' ') && !key.ends_with(' ') && !key.contains("\xef\xbf");
}

std::unexpected<Failure> not_possible() {
  return std::unexpected(Failure{.error = {ErrorCode::unsupported, "not for so small an object"}});
}

object::Listing listing_of(pugi::xml_node page) {
  const bool is_encoded = std::string_view(page.child_value("EncodingType")) == "url";
  const auto key_of = [&](std::string text) {
    if (!is_encoded || text.find_first_of("%+") == std::string::npos) return text;
    std::ranges::replace(text, '+', ' ');
    return net::percent_decode(text);
  };
  object::Listing listing;
  const std::string_view is_truncated = page.child_value("IsTruncated");
  if (is_truncated == "true") listing.next_token = page.child_value("NextContinuationToken");
  // It would pass for a listing that is complete.
  if (is_truncated != "false" && listing.next_token.empty()) fail_reply("ListObjectsV2 page");
  for (const pugi::xml_node each : page.children("Contents")) {
    listing.objects.push_back({.key = key_of(each.child_value("Key")),
                               .size = size_of(each.child_value("Size")),
                               .modified = time_of(each.child_value("LastModified")),
                               .version = version_if_any(each.child_value("ETag"))});
  }
  for (const pugi::xml_node each : page.children("CommonPrefixes")) {
    listing.prefixes.push_back(key_of(each.child_value("Prefix")));
  }
  return listing;
}

/// A server, or a cache before it, may pass over the request's condition or range.
void require_range_of(const net::HttpResponse& head, const std::string& version,
                      std::uint64_t offset) {
  const std::string sent = version_if_any(head.header("etag").value_or(""));
  if (!sent.empty() && !version.empty() && sent != version) {
    fail(ErrorCode::changed, "it has another version");
  }
  if (head.status == 206 && !head.header("content-range", fmt::format("bytes {}-", offset))) {
    fail(ErrorCode::protocol, "the server sent another range than was asked for");
  }
}

class S3Bucket final : public object::Bucket {
 public:
  explicit S3Bucket(const Settings& settings) : client_(settings) {}

  [[nodiscard]] object::Traits traits() const override { return {.max_batch = max_batch}; }

  Reply<Object> head(const std::string& key) override {
    return Client::guarded([&] {
      cloud::Response response = client_.send({.method = "HEAD", .key = key});
      response.finish();
      const auto header = [&](std::string_view name) {
        return response.head().header(name).value_or("");
      };
      return Object{.key = key,
                    .size = size_of(header("content-length")),
                    .modified = time_of(header("last-modified")),
                    .version = version_if_any(header("etag")),
                    .stamp = std::string(header(fmt::format("x-amz-meta-{}", object::stamp_name)))};
    });
  }

  Reply<object::Listing> list(const object::ListRequest& wanted) override {
    return Client::guarded([&] {
      Request request{.query = {{"list-type", "2"},
                                {"encoding-type", "url"},
                                {"prefix", wanted.prefix},
                                {"max-keys", std::to_string(std::min(wanted.max_keys, max_page))}}};
      if (wanted.delimited) request.query["delimiter"] = "/";
      if (!wanted.token.empty()) request.query["continuation-token"] = wanted.token;
      const auto page = read_document(client_.send(std::move(request)), "ListBucketResult");
      return listing_of(page.document_element());
    });
  }

  Reply<void> get(const std::string& key, const std::string& version, std::uint64_t offset,
                  std::uint64_t length, const object::BodySink& sink) override {
    return Client::guarded([&] {
      Request request{.key = key};
      request.headers["range"] = fmt::format("bytes={}-{}", offset, offset + length - 1);
      if (!version.empty()) request.headers["if-match"] = etag_of(version);
      cloud::Response response = client_.send(std::move(request));
      require_range_of(response.head(), version, offset);
      for (std::string_view bytes; !(bytes = response.next()).empty();) {
        if (!sink(bytes)) throw_cancelled();
      }
    });
  }

  Reply<std::string> put(const std::string& key, std::string_view bytes,
                         const WriteOptions& options) override {
    return Client::guarded([&] {
      return put_object(client_, key, bytes, options,
                        prepare(key, options, Conditions::Way::whole));
    });
  }

  Reply<std::unique_ptr<Upload>> start_upload(const std::string& key,
                                              const WriteOptions& options) override {
    return upload(key, options, nullptr);
  }

  Reply<std::unique_ptr<Upload>> start_append(const Object& current, std::uint64_t /*length*/,
                                              const WriteOptions& options) override {
    if (current.size < least_part_bytes) return not_possible();
    return upload(current.key, options, &current);
  }

  /// Many servers pass over a condition on CopyObject, so copies go by parts.
  Reply<std::string> copy(const Object& /*from*/, const std::string& /*to*/,
                          const WriteOptions& /*options*/) override {
    return not_possible();
  }

  Reply<std::unique_ptr<Upload>> start_copy(const Object& from, const std::string& to,
                                            const WriteOptions& options) override {
    if (from.size == 0) return nullptr;
    return upload(to, options, &from);
  }

  Reply<std::vector<Reply<void>>> remove(std::span<const object::Removal> keys) override {
    std::vector<Reply<void>> outcomes(keys.size());
    Places places;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (keys.size() == 1 || !fits_in_xml(keys[i].key)) {
        outcomes[i] = Client::guarded(
            [&] { client_.send({.method = "DELETE", .key = keys[i].key}).finish(); });
      } else {
        places.emplace(keys[i].key, i);
      }
    }
    if (places.empty()) return outcomes;
    if (const auto sent = Client::guarded([&] { remove_batch(places, outcomes); }); !sent) {
      for (const auto& [key, index] : places) outcomes[index] = std::unexpected(sent.error());
    }
    return outcomes;
  }

 private:
  /// Each key, and where its outcome goes.
  using Places = std::unordered_multimap<std::string_view, std::size_t>;

  /// Refuses a write that would not be safe. Gives the properties that it is to keep.
  Fields prepare(const std::string& key, const WriteOptions& options, Conditions::Way way) {
    const bool is_append = !options.condition.version.empty();
    if (is_append && client_.settings().oss) {
      fail(ErrorCode::unsupported,
           "OSS cannot change an object safely beside other writers; write a new one");
    }
    conditions_.require(key, options.condition, way);
    return is_append ? properties_of(client_, key) : Fields();
  }

  Reply<std::unique_ptr<Upload>> upload(const std::string& key, const WriteOptions& options,
                                        const Object* start) {
    return Client::guarded([&] {
      return s3::start_upload(client_, key, options, start,
                              prepare(key, options, Conditions::Way::in_parts));
    });
  }

  void remove_batch(const Places& places, std::vector<Reply<void>>& outcomes) {
    std::string list = fmt::format(R"(<Delete xmlns="{}">)", xml_namespace);
    for (const auto& [key, index] : places) {
      list += fmt::format("<Object><Key>{}</Key></Object>", xml_text(key));
    }
    list += "<Quiet>true</Quiet></Delete>";
    Request request{.method = "POST"};
    request.query["delete"] = "";
    request.headers["content-type"] = "application/xml";
    set_body(request, list, true);  // Servers other than Amazon's insist on an MD5.
    const auto reply = read_document(client_.send(std::move(request)), "DeleteResult");
    for (const pugi::xml_node error : reply.document_element().children("Error")) {
      const Failure failure =
          failure_of(0, error.child_value("Code"), error.child_value("Message"));
      auto [first, last] = places.equal_range(error.child_value("Key"));
      if (first == last) {
        throw cloud::Failed({.error = failure.error.about("a key of the batch"),
                             .fault = object::Fault::maybe_applied});
      }
      for (; first != last; ++first) outcomes[first->second] = std::unexpected(failure);
    }
  }

  Client client_;
  Conditions conditions_{client_};
};

}  // namespace

std::unique_ptr<object::Bucket> open_bucket(const Settings& settings) {
  return std::make_unique<S3Bucket>(settings);
}

}  // namespace howdah::s3
