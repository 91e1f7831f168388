#include "store/webhdfs/small_file.h"

#include <algorithm>
#include <utility>

#include "base/path.h"
#include "store/webhdfs/reader.h"

namespace howdah::webhdfs {
namespace {

constexpr std::uint64_t small_size = std::uint64_t{128} << 10U;
constexpr std::string_view api = "/webhdfs/v1";

class HeldFile final : public Reader {
 public:
  explicit HeldFile(std::string bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
  [[nodiscard]] std::uint64_t part_size() const override { return small_size; }

  void stream(std::uint64_t offset, std::uint64_t length, const ByteSink& sink) override {
    throw_if_cancelled();
    if (offset > size() || length > size() - offset) {
      fail(ErrorCode::usage, "the range lies past the end of the file");
    }
    if (length > 0) sink(std::string_view(bytes_).substr(offset, length));
  }

 private:
  const std::string bytes_;
};

/// The NameNode has named the block's DataNodes, so a second request for a redirect to one of them
/// is spared, once a redirect for that directory has shown that it would lead straight there.
class Fetch {
 public:
  Fetch(Service& service, const std::string& path, std::uint64_t size, const Json& block)
      : service_(service),
        call_{.op = "OPEN", .path = path},
        size_(size),
        nodes_(block["locations"].items()),
        // Behind a router, each directory may be another namespace's, and each file too.
        place_(block["block"]["blockPoolId"].text().append(parent_path(path))) {}

  std::string run() {
    Route route;
    if (std::optional<std::string> bytes = by_shortcut(route)) return *std::move(bytes);
    while (true) {
      Result<std::string> bytes = attempt([&] { return body_of(service_.download(call_, route)); });
      if (bytes && !route.through_gateway) learn(route.url);
      if (bytes || !service_.try_again(route, bytes.error())) return unwrap(std::move(bytes));
    }
  }

 private:
  static net::Origin origin_of(const Json& node, bool tls) {
    const auto port =
        static_cast<std::uint16_t>(node[tls ? "infoSecurePort" : "infoPort"].number());
    return {.tls = tls, .address = {.host = node["hostName"].text(), .port = port}};
  }

  [[nodiscard]] std::string body_of(const std::unique_ptr<net::HttpExchange>& exchange) const {
    std::string bytes;
    net::read_body(*exchange, bytes, size_);
    return bytes;
  }

  std::optional<std::string> by_shortcut(Route& route) {
    const auto shortcut = service_.shortcuts.find(place_);
    // Some DataNodes decode these twice.
    if (!shortcut || nodes_.empty() || call_.path.find_first_of("+%;") != std::string::npos) {
      return std::nullopt;
    }
    const net::Origin node = origin_of(nodes_.front(), shortcut->tls);
    std::string url = fmt::format("{}{}{}{}", node.text(), api,
                                  net::percent_encode(call_.path, "/"), shortcut->query);
    Result<std::string> bytes =
        attempt([&] { return body_of(service_.download_from(call_, std::move(url))); });
    if (bytes) return *std::move(bytes);
    throw_if_cancelled();
    service_.shortcuts.forget(place_);
    if (bytes.error().lost_connection()) route.avoided.push_back(node.address.host);
    return std::nullopt;
  }

  void learn(const std::string& url) {
    const std::optional<net::Origin> origin = net::origin_of(url);
    const std::size_t query = url.find('?');
    if (!origin || query == std::string::npos ||
        net::percent_decode(url.substr(0, query)) != origin->text().append(api) + call_.path) {
      return;
    }
    const auto is_there = [&](const Json& node) {
      return attempt([&] { return origin_of(node, origin->tls).text(); }) == origin->text();
    };
    if (std::ranges::none_of(nodes_, is_there)) return;
    service_.shortcuts.keep(place_, {.tls = origin->tls, .query = url.substr(query)});
  }

  Service& service_;
  const Call call_;
  const std::uint64_t size_;
  const std::vector<Json> nodes_;
  const std::string place_;
};

std::optional<std::string> content_of(Service& service, const std::string& path,
                                      std::uint64_t size) {
  const Json blocks = first_block(service, path);
  if (!blocks || blocks["isUnderConstruction"].flag() ||
      std::cmp_not_equal(blocks["fileLength"].number(), size)) {
    return std::nullopt;
  }
  const std::vector<Json> located = blocks["locatedBlocks"].items();
  return located.empty() ? "" : Fetch(service, path, size, located.front()).run();
}

}  // namespace

std::unique_ptr<Reader> fetch_small_file(Service& service, const std::string& path,
                                         const Entry& entry) {
  if (entry.type != EntryType::file ||
      entry.size > std::min(small_size, blocks_known_at_once * entry.block_size)) {
    return nullptr;
  }
  auto bytes = attempt([&] { return content_of(service, path, entry.size); });
  throw_if_cancelled();
  // That has had its retries. Any other failure is left for the ordinary way to explain.
  if (!bytes && bytes.error().lost_connection()) unwrap(bytes);
  if (!bytes || !*bytes || (*bytes)->size() != entry.size) return nullptr;
  return std::make_unique<HeldFile>(**std::move(bytes));
}

}  // namespace howdah::webhdfs
