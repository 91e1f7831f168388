#include "net/http.h"

#include "base/text.h"

namespace howdah::net {

std::optional<std::string_view> HttpResponse::header(std::string_view name,
                                                     std::string_view prefix) const {
  for (const HttpHeader& each : headers) {
    const std::string_view value = each.value;
    if (each.name == name && to_lower(value.substr(0, prefix.size())) == to_lower(prefix)) {
      return trim(value.substr(prefix.size()));
    }
  }
  return std::nullopt;
}

bool HttpResponse::is_page() const {
  constexpr int no_content = 204;
  return header("content-type", "text/html") && header("content-length") != "0" &&
         status != no_content;
}

void read_body(HttpExchange& exchange, std::string& body, std::size_t max_size) {
  for (std::string_view bytes; !(bytes = unwrap(exchange.read())).empty();) {
    if (body.size() + bytes.size() > max_size) {
      fail(ErrorCode::limit, "the reply is longer than {}", human_size(max_size));
    }
    body += bytes;
  }
}

std::unique_ptr<HttpClient> make_http_client(const HttpOptions& options) {
  return unwrap(load_module<HttpModule>().make_client(options));
}

}  // namespace howdah::net
