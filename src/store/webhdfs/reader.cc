#include "store/webhdfs/reader.h"

#include <algorithm>

namespace howdah::webhdfs {
namespace {

constexpr std::uint64_t smallest_part = std::uint64_t{1} << 20U;

/// A NameNode refuses an offset past the length that it knows, which lags for an open file.
std::uint64_t last_known_offset(const PinnedFile& file) {
  return std::max<std::uint64_t>(file.entry().size, 1) - 1;
}

std::unique_ptr<net::HttpExchange> open_at(Service& service, const PinnedFile& file,
                                           std::uint64_t offset,
                                           std::optional<std::uint64_t> length, Route& route) {
  Call call{.op = "OPEN", .path = file.path(), .parameters = fmt::format("&offset={}", offset)};
  if (length) call.parameters += fmt::format("&length={}", *length);
  if (service.settings.is_data_lake) call.parameters += "&read=true";
  auto body = attempt([&] { return service.download(call, route); });
  // The name led to this file before it was opened, so it must have if it still does.
  if (body ? !file.is_by_inode() : !body.error().remote_type().empty()) {
    if (file.now(service, false).size < file.entry().size) {
      fail(ErrorCode::changed, "was cut short while being read");
    }
  }
  return unwrap(std::move(body));
}

/// All that a writer has flushed. Only a DataNode knows.
std::uint64_t visible_length(Service& service, const PinnedFile& file) {
  for (Route route;;) {
    const Result<std::uint64_t> length = attempt([&] {
      std::uint64_t end = last_known_offset(file);
      const auto body = open_at(service, file, end, std::nullopt, route);
      const net::HttpResponse head = unwrap(body->head());
      if (const auto declared = head.header("content-length")) {
        return end + static_cast<std::uint64_t>(Json::parse(std::string(*declared)).number());
      }
      while (const std::size_t count = unwrap(body->read()).size()) end += count;
      return end;
    });
    if (length || !service.try_again(route, length.error())) return unwrap(length);
  }
}

class RangeRead {
 public:
  RangeRead(Service& service, const PinnedFile& file, std::uint64_t offset, std::uint64_t end)
      : service_(service), file_(file), offset_(offset), end_(end) {}

  /// The next bytes, valid until the next call; none at the end.
  std::string_view next() {
    throw_if_cancelled();
    while (offset_ < end_) {
      const Result<std::string_view> bytes = attempt([this] { return receive(); });
      if (bytes && bytes->empty()) continue;
      if (bytes) {
        offset_ += bytes->size();
        route_.failures = 0;
        return *bytes;
      }
      body_.reset();
      if (!service_.try_again(route_, bytes.error())) unwrap(bytes);
    }
    return {};
  }

 private:
  void request() {
    body_at_ = std::min(offset_, last_known_offset(file_));
    const std::uint64_t most =
        blocks_known_at_once * std::max(file_.entry().block_size, std::uint64_t{1});
    const bool is_safe = file_.is_by_inode() || file_.entry().block_size == 0;
    body_end_ = is_safe || end_ - offset_ <= most ? end_ : offset_ + most;
    body_ = open_at(service_, file_, body_at_, body_end_ - body_at_, route_);
  }

  std::string_view receive() {
    if (!body_ || body_at_ == body_end_) request();
    std::string_view bytes = unwrap(body_->read());
    if (bytes.empty()) {
      if (file_.now(service_, false).size < file_.entry().size) {
        fail(ErrorCode::changed, "was cut short while being read");
      }
      fail(ErrorCode::connection, "{} stopped sending at byte {}; its log has the cause",
           route_.host, body_at_);
    }
    if (bytes.size() > body_end_ - body_at_) {
      fail(ErrorCode::protocol, "the server sent more than the range that was asked for");
    }
    const std::uint64_t unwanted = offset_ - std::min(offset_, body_at_);
    body_at_ += bytes.size();
    bytes.remove_prefix(std::min<std::uint64_t>(unwanted, bytes.size()));
    return bytes;
  }

  Service& service_;
  const PinnedFile& file_;
  std::uint64_t offset_;
  const std::uint64_t end_;
  Route route_;
  std::unique_ptr<net::HttpExchange> body_;
  /// Where in the file the body's next byte is, and where it ends.
  std::uint64_t body_at_ = 0;
  std::uint64_t body_end_ = 0;
};

class WebReader final : public Reader {
 public:
  WebReader(std::shared_ptr<Site> site, PinnedFile file, std::string url)
      : site_(std::move(site)),
        url_(std::move(url)),
        file_(std::move(file)),
        may_grow_(is_being_written(site_->service(), file_.path())),
        size_(may_grow_ ? visible_length(site_->service(), file_) : file_.entry().size) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] bool may_grow() const override { return may_grow_; }
  [[nodiscard]] std::uint64_t part_size() const override {
    return std::max(file_.entry().block_size, smallest_part);
  }

  void stream(std::uint64_t offset, std::uint64_t length, const ByteSink& sink) override {
    if (offset > size_ || length > size_ - offset) {
      fail(ErrorCode::usage, "{}: the range lies past the end of the file", url_);
    }
    RangeRead read(site_->service(), file_, offset, offset + length);
    while (true) {
      const Result<std::string_view> bytes = attempt([&] { return read.next(); });
      if (!bytes) throw bytes.error().about(url_);
      if (bytes->empty()) return;
      sink(*bytes);
    }
  }

 private:
  const std::shared_ptr<Site> site_;
  const std::string url_;
  const PinnedFile file_;
  const bool may_grow_;
  const std::uint64_t size_;
};

}  // namespace

void read_range(Service& service, const PinnedFile& file, std::uint64_t offset,
                std::uint64_t length, const ByteSink& sink) {
  RangeRead read(service, file, offset, offset + length);
  for (std::string_view bytes; !(bytes = read.next()).empty();) sink(bytes);
}

std::unique_ptr<Reader> open_file(std::shared_ptr<Site> site, PinnedFile file, std::string url) {
  const EntryType type = file.entry().type;
  if (type == EntryType::directory) fail(ErrorCode::is_a_directory, "is a directory");
  if (type == EntryType::link) {
    fail(ErrorCode::unsupported, "is a symbolic link, which howdah does not follow on HDFS");
  }
  return std::make_unique<WebReader>(std::move(site), std::move(file), std::move(url));
}

}  // namespace howdah::webhdfs
