#include <aws/core/utils/StringUtils.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/DeleteObjectsRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>

#include <algorithm>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "writes.h"

namespace howdah::s3 {
namespace {

using namespace Aws::S3::Model;
using Aws::S3::S3Client;
using object::Failure;
using object::Object;
using object::Reply;

constexpr std::size_t max_batch = 1000;
/// Every part of an upload but the last must have this much.
constexpr std::uint64_t least_part_bytes = std::uint64_t{5} << 20U;

/// Hands on the body of a range, and keeps that of an error for the SDK to read.
class RangeBody final : public Aws::IOStream {
 public:
  RangeBody(const object::BodySink& sink, bool is_from_start)
      : Aws::IOStream(&buffer_), buffer_(sink, is_from_start) {}

 private:
  class Buffer final : public std::stringbuf {
   public:
    Buffer(const object::BodySink& sink, bool is_from_start)
        : sink_(&sink), is_from_start_(is_from_start) {}

   protected:
    std::streamsize xsputn(const char* bytes, std::streamsize count) override {
      // Once only: the sink may send requests of its own.
      if (status_ == 0) status_ = current_status();
      if (status_ / 100 != 2) return std::stringbuf::xsputn(bytes, count);
      // 200 is the whole object, whatever was asked for.
      const bool fits = status_ == 206 || is_from_start_;
      return fits && (*sink_)({bytes, static_cast<std::size_t>(count)}) ? count : 0;
    }

   private:
    const object::BodySink* sink_;
    bool is_from_start_;
    long status_ = 0;
  };

  Buffer buffer_;
};

/// To the second, since a listing may have more digits than a header.
Timestamp time_of(const Aws::Utils::DateTime& time) {
  return std::chrono::floor<std::chrono::seconds>(time.UnderlyingTimestamp());
}

/// XML cannot hold control characters, and its readers may drop white space at either end.
bool fits_in_xml(std::string_view key) {
  return std::ranges::none_of(key, [](char c) { return c >= 0 && c < ' '; }) &&
         !key.starts_with(' ') && !key.ends_with(' ') && !key.contains("\xef\xbf");
}

std::unexpected<Failure> not_possible() {
  return std::unexpected(Failure{.error = {ErrorCode::unsupported, "not for so small an object"}});
}

class S3Bucket final : public object::Bucket {
 public:
  explicit S3Bucket(const Settings& settings) : client_(settings) {}

  [[nodiscard]] object::Traits traits() const override { return {.max_batch = max_batch}; }

  Reply<Object> head(const std::string& key) override {
    HeadObjectRequest request;
    request.SetKey(key);
    return client_.send(&S3Client::HeadObject, request).transform([&](const auto& result) {
      const auto stamp = result.GetMetadata().find(std::string(object::stamp_name));
      return Object{.key = key,
                    .size = static_cast<std::uint64_t>(result.GetContentLength()),
                    .modified = time_of(result.GetLastModified()),
                    .version = version_of(result.GetETag()),
                    .stamp = stamp == result.GetMetadata().end() ? "" : stamp->second};
    });
  }

  Reply<object::Listing> list(const object::ListRequest& wanted) override {
    ListObjectsV2Request request;
    request.SetPrefix(wanted.prefix);
    request.SetMaxKeys(static_cast<int>(std::min(wanted.max_keys, max_batch)));
    request.SetEncodingType(EncodingType::url);
    if (wanted.delimited) request.SetDelimiter("/");
    if (!wanted.token.empty()) request.SetContinuationToken(wanted.token);
    return client_.send(&S3Client::ListObjectsV2, request).and_then(listing_of);
  }

  Reply<void> get(const std::string& key, const std::string& version, std::uint64_t offset,
                  std::uint64_t length, const object::BodySink& sink) override {
    GetObjectRequest request;
    request.SetKey(key);
    request.SetIfMatch(etag_of(version));
    request.SetRange(fmt::format("bytes={}-{}", offset, offset + length - 1));
    request.SetResponseStreamFactory([&] { return Aws::New<RangeBody>("", sink, offset == 0); });
    return client_.send(&S3Client::GetObject, request).transform([](const auto&) {});
  }

  Reply<std::string> put(const std::string& key, std::string_view bytes,
                         const object::WriteOptions& options) override {
    return put_object(client_, key, bytes, options);
  }

  Reply<std::unique_ptr<object::Upload>> start_upload(
      const std::string& key, const object::WriteOptions& options) override {
    return s3::start_upload(client_, key, options, nullptr);
  }

  Reply<std::unique_ptr<object::Upload>> start_append(
      const Object& current, std::uint64_t /*length*/,
      const object::WriteOptions& options) override {
    if (current.size < least_part_bytes) return not_possible();
    return s3::start_upload(client_, current.key, options, &current);
  }

  /// Many servers pass over a condition on CopyObject, so copies go by parts.
  Reply<std::string> copy(const Object& /*from*/, const std::string& /*to*/,
                          const object::WriteOptions& /*options*/) override {
    return not_possible();
  }

  Reply<std::unique_ptr<object::Upload>> start_copy(const Object& from, const std::string& to,
                                                    const object::WriteOptions& options) override {
    if (from.size == 0) return nullptr;
    return s3::start_upload(client_, to, options, &from);
  }

  Reply<std::vector<Reply<void>>> remove(std::span<const object::Removal> keys) override {
    std::vector<Reply<void>> outcomes(keys.size());
    std::unordered_multimap<std::string_view, std::size_t> places;
    Delete batch;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (keys.size() == 1 || !fits_in_xml(keys[i].key)) {
        outcomes[i] = remove_one(keys[i].key);
      } else {
        places.emplace(keys[i].key, i);
        batch.AddObjects(ObjectIdentifier().WithKey(keys[i].key));
      }
    }
    if (places.empty()) return outcomes;
    const auto result = remove_batch(std::move(batch));
    if (!result) {
      for (const auto& [key, index] : places) outcomes[index] = std::unexpected(result.error());
      return outcomes;
    }
    for (const auto& error : result->GetErrors()) {
      const Failure failure = failure_of(0, error.GetCode(), error.GetMessage());
      auto [first, last] = places.equal_range(error.GetKey());
      if (first == last) {
        return std::unexpected(Failure{.error = failure.error.about("a key of the batch"),
                                       .fault = object::Fault::maybe_applied});
      }
      for (; first != last; ++first) outcomes[first->second] = std::unexpected(failure);
    }
    return outcomes;
  }

 private:
  static Reply<object::Listing> listing_of(const ListObjectsV2Result& result) {
    const auto key_of = [&](const std::string& text) {
      const bool encoded = result.GetEncodingType() == EncodingType::url &&
                           text.find_first_of("%+") != std::string::npos;
      return encoded ? Aws::Utils::StringUtils::URLDecode(text.c_str()) : text;
    };
    object::Listing listing;
    if (result.GetIsTruncated()) listing.next_token = result.GetNextContinuationToken();
    // Either would pass for a listing that is complete.
    if (result.GetName().empty() || (result.GetIsTruncated() && listing.next_token.empty())) {
      return std::unexpected(
          Failure{.error = {ErrorCode::protocol,
                            "the answer is no ListObjectsV2 page; check the endpoint"}});
    }
    listing.objects.reserve(result.GetContents().size());
    for (const auto& each : result.GetContents()) {
      listing.objects.push_back({.key = key_of(each.GetKey()),
                                 .size = static_cast<std::uint64_t>(each.GetSize()),
                                 .modified = time_of(each.GetLastModified()),
                                 .version = version_of(each.GetETag())});
    }
    for (const auto& each : result.GetCommonPrefixes()) {
      listing.prefixes.push_back(key_of(each.GetPrefix()));
    }
    return listing;
  }

  Reply<void> remove_one(const std::string& key) {
    DeleteObjectRequest request;
    request.SetKey(key);
    return client_.send(&S3Client::DeleteObject, request).transform([](const auto&) {});
  }

  Reply<DeleteObjectsResult> remove_batch(Delete batch) {
    batch.SetQuiet(true);
    DeleteObjectsRequest request;
    request.SetDelete(std::move(batch));
    // Servers other than Amazon's insist on it.
    request.SetAdditionalCustomHeaderValue("content-md5", md5_of(request.SerializePayload()));
    return client_.send(&S3Client::DeleteObjects, request);
  }

  Client client_;
};

class S3Module final : public Module {
 public:
  Result<std::unique_ptr<object::Bucket>> connect(const Settings& settings) override {
    return attempt(
        [&]() -> std::unique_ptr<object::Bucket> { return std::make_unique<S3Bucket>(settings); });
  }
};

}  // namespace
}  // namespace howdah::s3

HOWDAH_MODULE(howdah::s3::Module, howdah::s3::S3Module)
