#include "writes.h"

#include <aws/checksums/crc.h>
#include <aws/core/utils/HashingUtils.h>
#include <aws/core/utils/stream/PreallocatedStreamBuf.h>
#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/CompleteMultipartUploadRequest.h>
#include <aws/s3/model/CreateMultipartUploadRequest.h>
#include <aws/s3/model/PutObjectRequest.h>
#include <aws/s3/model/UploadPartCopyRequest.h>
#include <aws/s3/model/UploadPartRequest.h>

#include <bit>
#include <map>
#include <utility>

#include "base/text.h"

namespace howdah::s3 {
namespace {

using namespace Aws::S3::Model;
using Aws::S3::S3Client;
using object::Reply;

/// A copy of this much is answered well within the time that a server may be silent.
constexpr std::uint64_t copied_part_bytes = std::uint64_t{1} << 30U;

/// Bytes as the stream that the SDK wants, without a copy.
class Body final : public Aws::IOStream {
 public:
  explicit Body(std::string_view bytes)
      : Aws::IOStream(&buffer_),
        // NOLINTNEXTLINE(*-const-cast): it is only read.
        buffer_(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())), bytes.size()) {}

 private:
  Aws::Utils::Stream::PreallocatedStreamBuf buffer_;
};

std::string crc32c_of(std::string_view bytes) {
  const std::uint32_t sum = std::byteswap(aws_checksums_crc32c_ex(
      reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), 0));
  static_assert(std::endian::native == std::endian::little);
  return encode_base64({reinterpret_cast<const char*>(&sum), sizeof sum});
}

template <class Request>
void set_body(Request& request, std::string_view bytes, bool md5) {
  request.SetBody(std::make_shared<Body>(bytes));
  request.SetContentLength(static_cast<long long>(bytes.size()));
  if (md5) {
    request.SetContentMD5(md5_of(bytes));
  } else {
    request.SetChecksumCRC32C(crc32c_of(bytes));
  }
}

template <class Request>
void describe_object(Request& request, const Settings& settings, const std::string& key,
                     const object::WriteOptions& options) {
  request.SetKey(key);
  request.SetContentType(key.ends_with('/') ? "application/x-directory"
                                            : "application/octet-stream");
  if (!options.stamp.empty()) request.AddMetadata(std::string(object::stamp_name), options.stamp);
  for (const auto& [name, value] : settings.object_headers) {
    request.SetAdditionalCustomHeaderValue(name, value);
  }
}

template <class Request>
void set_condition(Request& request, const Settings& settings, const object::Condition& condition) {
  if (condition.absent && settings.oss) {
    request.SetAdditionalCustomHeaderValue("x-oss-forbid-overwrite", "true");
  } else if (condition.absent) {
    request.SetIfNoneMatch("*");
  } else if (!condition.version.empty()) {
    request.SetIfMatch(etag_of(condition.version));
  }
}

Reply<void> check_condition(const Settings& settings, const object::Condition& condition) {
  if (!settings.oss || condition.version.empty()) return {};
  return std::unexpected(object::Failure{
      .error = {ErrorCode::unsupported,
                "OSS cannot change an object safely beside other writers; write a new one"}});
}

class MultipartUpload final : public object::Upload {
 public:
  MultipartUpload(Client& client, std::string key, std::string id, object::Condition condition,
                  const object::Object* start)
      : client_(&client),
        key_(std::move(key)),
        id_(std::move(id)),
        condition_(std::move(condition)),
        md5_(client.settings().md5 || start != nullptr) {
    if (start == nullptr) return;
    start_ = *start;
    copied_parts_ = (start_.size + copied_part_bytes - 1) / copied_part_bytes;
  }

  Reply<void> put_part(const object::Part& part) override {
    UploadPartRequest request;
    address(request).SetPartNumber(static_cast<int>(copied_parts_ + part.index + 1));
    set_body(request, part.bytes, md5_);
    return client_->send(&S3Client::UploadPart, request).transform([&](const auto& result) {
      CompletedPart done = CompletedPart().WithETag(result.GetETag());
      if (!md5_) done.SetChecksumCRC32C(request.GetChecksumCRC32C());
      note(request.GetPartNumber(), std::move(done));
    });
  }

  Reply<std::string> complete() override {
    for (std::uint64_t index = 0; index < copied_parts_; ++index) {
      if (Reply<void> copied = copy_part(index); !copied) return std::unexpected(copied.error());
    }
    CompletedMultipartUpload all;
    for (const auto& [number, part] : parts_) all.AddParts(part);
    CompleteMultipartUploadRequest request;
    address(request).SetMultipartUpload(std::move(all));
    set_condition(request, client_->settings(), condition_);
    return client_->send(&S3Client::CompleteMultipartUpload, request)
        .transform([](const auto& result) { return version_of(result.GetETag()); });
  }

  Reply<void> abort() override {
    AbortMultipartUploadRequest request;
    return client_->send(&S3Client::AbortMultipartUpload, address(request))
        .transform([](const auto&) {});
  }

 private:
  template <class Request>
  Request& address(Request& request) const {
    request.SetKey(key_);
    request.SetUploadId(id_);
    return request;
  }

  void note(int number, CompletedPart part) {
    part.SetPartNumber(number);
    const std::scoped_lock lock(mutex_);
    parts_[number] = std::move(part);
  }

  /// They are of about one size, since only an upload's last part may be small.
  Reply<void> copy_part(std::uint64_t index) {
    const int number = static_cast<int>(index + 1);
    if (parts_.contains(number)) return {};
    UploadPartCopyRequest request;
    address(request).SetPartNumber(number);
    request.SetCopySource(client_->settings().bucket + '/' + start_.key);
    request.SetCopySourceIfMatch(etag_of(start_.version));
    request.SetCopySourceRange(fmt::format("bytes={}-{}", start_.size * index / copied_parts_,
                                           (start_.size * (index + 1) / copied_parts_) - 1));
    return client_->send(&S3Client::UploadPartCopy, request).transform([&](const auto& result) {
      note(number, CompletedPart().WithETag(result.GetCopyPartResult().GetETag()));
    });
  }

  Client* client_;
  std::string key_;
  std::string id_;
  object::Condition condition_;
  /// Not every server gives a copied part a CRC.
  bool md5_;
  object::Object start_;
  std::uint64_t copied_parts_ = 0;
  std::mutex mutex_;
  std::map<int, CompletedPart> parts_;
};

}  // namespace

std::string md5_of(std::string_view bytes) {
  Body body(bytes);
  return Aws::Utils::HashingUtils::Base64Encode(Aws::Utils::HashingUtils::CalculateMD5(body));
}

std::string version_of(std::string_view etag) {
  std::string version(etag);
  std::erase(version, '"');
  return version;
}

std::string etag_of(std::string_view version) { return fmt::format("\"{}\"", version); }

Reply<std::string> put_object(Client& client, const std::string& key, std::string_view bytes,
                              const object::WriteOptions& options) {
  return check_condition(client.settings(), options.condition).and_then([&] {
    PutObjectRequest request;
    describe_object(request, client.settings(), key, options);
    set_condition(request, client.settings(), options.condition);
    set_body(request, bytes, client.settings().md5);
    return client.send(&S3Client::PutObject, request).transform([](const auto& result) {
      return version_of(result.GetETag());
    });
  });
}

Reply<std::unique_ptr<object::Upload>> start_upload(Client& client, const std::string& key,
                                                    const object::WriteOptions& options,
                                                    const object::Object* start) {
  return check_condition(client.settings(), options.condition).and_then([&] {
    CreateMultipartUploadRequest request;
    describe_object(request, client.settings(), key, options);
    if (!client.settings().md5 && start == nullptr) {
      request.SetChecksumAlgorithm(ChecksumAlgorithm::CRC32C);
    }
    return client.send(&S3Client::CreateMultipartUpload, request)
        .transform([&](const auto& result) -> std::unique_ptr<object::Upload> {
          return std::make_unique<MultipartUpload>(client, key, result.GetUploadId(),
                                                   options.condition, start);
        });
  });
}

}  // namespace howdah::s3
