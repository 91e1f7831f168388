// probe_buckets KIND URL SOURCE TARGET
//
// The least that does a job on MinIO or Azurite: signed requests on bare sockets, with no look at
// what is there, no conditions and no parser. Downloads are still synced.

#include <fmt/ranges.h>

#include "base/environment.h"
#include "base/text.h"
#include "hadoop/auth/crypto.h"
#include "probes/http.h"
#include "store/s3/writes.h"

namespace {

using namespace bench;
using namespace howdah;
using s3::Request;

constexpr std::size_t threads = 16;

std::string variable(const std::string& name) { return environment_variable(name).value_or(""); }

std::string text_of(const net::HttpRequest& request, std::string_view body) {
  std::string text = fmt::format("{} {} HTTP/1.1\r\nContent-Length: {}\r\n", request.method,
                                 request.url.substr(request.url.find('/', 7)), body.size());
  for (const auto& [name, value] : request.headers) text += fmt::format("{}: {}\r\n", name, value);
  return text.append("\r\n").append(body);
}

class Bucket {
 public:
  virtual ~Bucket() = default;

  virtual std::vector<std::string> keys(const std::string& prefix) = 0;
  virtual void remove(std::span<const std::string> keys) = 0;
  virtual std::string send(Request request) = 0;

 protected:
  /// On this thread's connection.
  static std::string exchange(const net::HttpRequest& request, std::string_view body) {
    thread_local Connection connection(between(request.url, "//", "/"));
    return connection.ask(text_of(request, body));
  }
};

class S3 final : public Bucket {
 public:
  explicit S3(const std::string& name)
      : signer_(
            {.url = variable("AWS_ENDPOINT_URL") + "/" + name, .region = variable("AWS_REGION")}) {}

  std::vector<std::string> keys(const std::string& prefix) override {
    std::vector<std::string> all;
    for (Request request{.query = {{"list-type", "2"}, {"prefix", prefix}}};;) {
      const std::string page = send(request);
      for (std::string& key : all_between(page, "<Key>", "<")) all.push_back(std::move(key));
      const std::string token = between(page, "<NextContinuationToken>", "<");
      if (token.empty()) return all;
      request.query["continuation-token"] = token;
    }
  }

  void remove(std::span<const std::string> keys) override {
    std::string list = "<Delete><Quiet>true</Quiet>";
    for (const std::string& key : keys) list += "<Object><Key>" + key + "</Key></Object>";
    Request request{.method = "POST"};
    request.query["delete"] = "";
    s3::set_body(request, list += "</Delete>", true);
    send(request);
  }

  std::string send(Request request) override {
    const std::string_view body = request.body;
    return exchange(signer_.sign(std::move(request), keys_), body);
  }

 private:
  s3::Signer signer_;
  s3::Credentials keys_{variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY")};
};

class Azure final : public Bucket {
 public:
  explicit Azure(const std::string& name) : url_(setting("BlobEndpoint") + "/" + name) {}

  std::vector<std::string> keys(const std::string& prefix) override {
    const std::string page =
        send({.query = {{"restype", "container"}, {"comp", "list"}, {"prefix", prefix}}});
    require(between(page, "<NextMarker>", "<").empty(), "one page");
    return all_between(page, "<Name>", "<");
  }

  void remove(std::span<const std::string> keys) override {
    std::string parts;
    for (std::size_t index = 0; index < keys.size(); ++index) {
      parts += fmt::format(
          "--batch\r\nContent-Type: application/http\r\nContent-Transfer-Encoding: binary\r\n"
          "Content-ID: {}\r\n\r\n{}\r\n",
          index, text_of(sign({.method = "DELETE", .key = keys[index]}), ""));
    }
    Request request{.method = "POST",
                    .query = {{"restype", "container"}, {"comp", "batch"}},
                    .body = parts += "--batch--\r\n"};
    request.headers["content-type"] = "multipart/mixed; boundary=batch";
    send(request);
  }

  std::string send(Request request) override { return exchange(sign(request), request.body); }

 private:
  static std::string setting(const std::string& name) {
    return between(variable("AZURE_STORAGE_CONNECTION_STRING"), name + "=", ";");
  }

  /// With the account's shared key.
  [[nodiscard]] net::HttpRequest sign(Request request) const {
    net::HttpRequest made{.method = std::string(request.method), .url = url_};
    if (!request.key.empty()) made.url.append("/").append(request.key);
    if (request.method == "PUT") request.headers["x-ms-blob-type"] = "BlockBlob";
    request.headers["x-ms-version"] = "2021-08-06";
    const auto type = request.headers.find("content-type");
    std::string text = fmt::format("{}\n\n\n{}\n\n{}\n\n\n\n\n\n\n", made.method,
                                   request.body.empty() ? "" : std::to_string(request.body.size()),
                                   type == request.headers.end() ? "" : type->second);
    for (const auto& [name, value] : request.headers) {
      if (name.starts_with("x-ms-")) text += fmt::format("{}:{}\n", name, value);
      made.headers.push_back({name, value});
    }
    text += "/" + account_ + made.url.substr(made.url.find('/', 7));
    for (const auto& [name, value] : request.query) {
      text += fmt::format("\n{}:{}", name, value);
      made.url += fmt::format("{}{}={}", made.url.contains('?') ? '&' : '?', name, value);
    }
    made.headers.push_back({"Host", between(url_, "//", "/")});
    made.headers.push_back(
        {"Authorization",
         fmt::format("SharedKey {}:{}", account_, encode_base64(hadoop::hmac_sha256(key_, text)))});
    return made;
  }

  std::string url_;
  std::string account_ = setting("AccountName");
  std::string key_ = decode_base64(setting("AccountKey")).value_or("");
};

void remove_logs(Bucket& bucket, const std::string& prefix) {
  constexpr std::size_t batch = 125;
  std::vector<std::string> keys = bucket.keys(prefix);
  std::erase_if(keys, [](const std::string& key) { return !key.ends_with(".log"); });
  spread((keys.size() + batch - 1) / batch, threads, [&](std::size_t index) {
    const auto rest = std::span(keys).subspan(index * batch);
    bucket.remove(rest.first(std::min(batch, rest.size())));
  });
}

void perform(Bucket& bucket, const Job& job) {
  const std::string prefix = job.source.substr(1) + "/";
  if (job.kind == "delete") return remove_logs(bucket, prefix);
  if (job.kind == "put_files") {
    const std::vector<std::string> names = names_in(job.source);
    return spread(names.size(), threads, [&](std::size_t index) {
      bucket.send({.method = "PUT",
                   .key = job.target.substr(1) + "/" + names[index],
                   .body = read_whole_file(job.source + "/" + names[index], 1 << 20)});
    });
  }
  std::vector<std::string> keys = bucket.keys(prefix);
  for (std::string& key : keys) key.erase(0, prefix.size());
  if (job.kind == "walk") return fmt::println("{}", fmt::join(keys, "\n"));
  download(job.target, keys, threads,
           [&](const std::string& name) { return bucket.send({.key = prefix + name}); });
}

}  // namespace

int main(int count, char** arguments) {
  return run({arguments, static_cast<std::size_t>(count)}, [](const Job& job) {
    const std::string name = between(job.url, "//", "@");
    if (job.url.starts_with("s3a:")) {
      S3 bucket(name);
      return perform(bucket, job);
    }
    Azure bucket(name);
    perform(bucket, job);
  });
}
