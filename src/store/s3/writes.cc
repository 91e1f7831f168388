#include "store/s3/writes.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "base/text.h"
#include "base/worker_pool.h"
#include "hadoop/auth/crypto.h"
#include "hadoop/datanode/checksum.h"
#include "net/url.h"
#include "store/s3/replies.h"

namespace howdah::s3 {
namespace {

using object::Reply;

constexpr const char* crc_header = "x-amz-checksum-crc32c";
constexpr const char* encryption_header = "x-amz-server-side-encryption";
/// A copy goes in parts of about this size, side by side.
constexpr std::uint64_t copied_part_bytes = std::uint64_t{128} << 20U;
constexpr std::size_t copies_at_once = 8;
/// Of the 10,000 that an upload may have. That is 5 TiB in parts of 5 GiB, the most for either.
constexpr std::uint64_t most_copied_parts = 1024;

std::string crc32c_of(std::string_view bytes) {
  std::string sum(sizeof(std::uint32_t), '\0');
  const hadoop::Checksum whole{.chunk_size = static_cast<std::uint32_t>(bytes.size())};
  whole.compute(bytes, sum.data());
  return encode_base64(sum);
}

Request new_object(Client& client, std::string_view method, const std::string& key,
                   const object::WriteOptions& options, Fields properties) {
  Request request{.method = method, .key = key, .headers = client.settings().object_headers};
  // A key for encryption that is set must not be mixed with the old object's.
  if (request.headers.contains(encryption_header)) {
    std::erase_if(properties,
                  [](const auto& each) { return each.first.starts_with(encryption_header); });
  }
  request.headers.merge(properties);
  request.headers.try_emplace(
      "content-type", key.ends_with('/') ? "application/x-directory" : "application/octet-stream");
  if (!options.stamp.empty()) {
    request.headers[fmt::format("x-amz-meta-{}", object::stamp_name)] = options.stamp;
  }
  return request;
}

void set_condition(Request& request, const Settings& settings, const object::Condition& condition) {
  if (condition.absent && settings.oss) {
    request.headers["x-oss-forbid-overwrite"] = "true";
  } else if (condition.absent) {
    request.headers["if-none-match"] = "*";
  } else if (!condition.version.empty()) {
    request.headers["if-match"] = etag_of(condition.version);
  }
}

std::string send_for_version(Client& client, Request request) {
  cloud::Response response = client.send(std::move(request));
  response.finish();
  return version_of(response.head().header("etag").value_or(""));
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
    copied_parts_ =
        std::min((start_.size + copied_part_bytes - 1) / copied_part_bytes, most_copied_parts);
  }

  Reply<void> put_part(const object::Part& part) override {
    return Client::guarded([&] {
      const std::uint64_t number = copied_parts_ + part.index + 1;
      Request request = request_for_part(number);
      set_body(request, part.bytes, md5_);
      const std::string sum =
          md5_ ? ""
               : fmt::format("<ChecksumCRC32C>{}</ChecksumCRC32C>", request.headers[crc_header]);
      note(number, send_for_version(*client_, std::move(request)), sum);
    });
  }

  Reply<std::string> complete() override {
    if (Reply<void> copied = copy_parts(); !copied) return std::unexpected(copied.error());
    Reply<std::string> version = Client::guarded([&] {
      std::string list = fmt::format(R"(<CompleteMultipartUpload xmlns="{}">)", xml_namespace);
      for (const auto& [number, part] : parts_) list += part;
      list += "</CompleteMultipartUpload>";
      Request request = request_for("POST");
      request.body = list;
      request.headers["content-type"] = "application/xml";
      set_condition(request, client_->settings(), condition_);
      const auto reply =
          read_document(client_->send(std::move(request)), "CompleteMultipartUploadResult");
      return version_of(reply.document_element().child_value("ETag"));
    });
    // Unlike a single request, an upload cannot be sent again after this: it must start anew.
    if (!version && version.error().error.remote_type() == "ConditionalRequestConflict") {
      version.error() = {.error = {condition_.absent ? ErrorCode::busy : ErrorCode::changed,
                                   "another writer changed it at the same moment"}};
    }
    return version;
  }

  Reply<void> abort() override {
    return Client::guarded([&] { client_->send(request_for("DELETE")).finish(); });
  }

 private:
  [[nodiscard]] Request request_for(std::string_view method) const {
    Request request{.method = method, .key = key_};
    request.query["uploadId"] = id_;
    return request;
  }

  [[nodiscard]] Request request_for_part(std::uint64_t number) const {
    Request request = request_for("PUT");
    request.query["partNumber"] = std::to_string(number);
    return request;
  }

  void note(std::uint64_t number, std::string_view version, std::string_view checksum) {
    const std::scoped_lock lock(mutex_);
    parts_[number] = fmt::format("<Part><ETag>{}</ETag>{}<PartNumber>{}</PartNumber></Part>",
                                 xml_text(etag_of(version)), checksum, number);
  }

  /// Those that an earlier call has not copied.
  Reply<void> copy_parts() {
    std::vector<std::uint64_t> missing;
    for (std::uint64_t number = 1; number <= copied_parts_; ++number) {
      if (!parts_.contains(number)) missing.push_back(number);
    }
    return Client::guarded([&] {
      WorkerPool pool(copies_at_once);
      std::vector<Future<Reply<void>>> copies;
      copies.reserve(missing.size());
      for (const std::uint64_t number : missing) {
        copies.push_back(
            pool.submit([this, number] { return Client::guarded([&] { copy_part(number); }); }));
      }
      for (Future<Reply<void>>& copy : copies) {
        if (const Reply<void> copied = copy.get(); !copied) throw cloud::Failed(copied.error());
      }
    });
  }

  /// They are of about one size, since only an upload's last part may be small.
  void copy_part(std::uint64_t number) {
    Request request = request_for_part(number);
    request.headers["x-amz-copy-source"] =
        net::percent_encode(client_->settings().bucket + '/' + start_.key, "/");
    request.headers["x-amz-copy-source-if-match"] = etag_of(start_.version);
    // Amazon copies a range only of an object of more than 5 MB.
    if (copied_parts_ > 1) {
      request.headers["x-amz-copy-source-range"] =
          fmt::format("bytes={}-{}", start_.size * (number - 1) / copied_parts_,
                      (start_.size * number / copied_parts_) - 1);
    }
    const auto reply = read_document(client_->send(std::move(request)), "CopyPartResult");
    note(number, version_of(reply.document_element().child_value("ETag")), "");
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
  /// By number, as XML.
  std::map<std::uint64_t, std::string> parts_;
};

}  // namespace

void set_body(Request& request, std::string_view bytes, bool md5) {
  request.body = bytes;
  if (md5) {
    request.headers["content-md5"] = encode_base64(hadoop::md5(bytes));
  } else {
    request.headers[crc_header] = crc32c_of(bytes);
    request.headers["x-amz-sdk-checksum-algorithm"] = "CRC32C";  // Object Lock asks for it.
  }
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>') {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string put_object(Client& client, const std::string& key, std::string_view bytes,
                       const object::WriteOptions& options, Fields properties) {
  Request request = new_object(client, "PUT", key, options, std::move(properties));
  set_condition(request, client.settings(), options.condition);
  set_body(request, bytes, client.settings().md5);
  return send_for_version(client, std::move(request));
}

std::unique_ptr<object::Upload> start_upload(Client& client, const std::string& key,
                                             const object::WriteOptions& options,
                                             const object::Object* start, Fields properties) {
  Request request = new_object(client, "POST", key, options, std::move(properties));
  request.query["uploads"] = "";
  if (!client.settings().md5 && start == nullptr) {
    request.headers["x-amz-checksum-algorithm"] = "CRC32C";
  }
  const auto reply =
      read_document(client.send(std::move(request)), "InitiateMultipartUploadResult");
  std::string id = reply.document_element().child_value("UploadId");
  if (id.empty()) fail_reply("upload with an id");
  return std::make_unique<MultipartUpload>(client, key, std::move(id), options.condition, start);
}

}  // namespace howdah::s3
