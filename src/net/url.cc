#include "net/url.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace howdah::net {

std::string percent_encode(std::string_view text, std::string_view kept) {
  constexpr std::string_view unreserved =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~";
  std::string encoded;
  for (const char c : text) {
    if (unreserved.contains(c) || kept.contains(c)) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escaped = text.size() >= 3 && text[0] == '%' &&
                         std::from_chars(&text[1], &text[2] + 1, byte, 16).ptr == &text[2] + 1;
    decoded += escaped ? static_cast<char>(byte) : text[0];
    text.remove_prefix(escaped ? 3 : 1);
  }
  return decoded;
}

void add_parameter(std::string& url, std::string_view name, std::string_view value) {
  url += fmt::format("&{}={}", name, percent_encode(value));
}

std::string Origin::text() const { return (tls ? "https://" : "http://") + address.text(); }

bool Origin::is_private() const {
  const std::string& host = address.host;
  return tls || host == "localhost" || host == "::1" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

std::optional<Origin> origin_of(std::string_view url) {
  const std::size_t scheme_end = url.find("://");
  if (scheme_end == std::string_view::npos) return std::nullopt;
  const std::string scheme = to_lower(url.substr(0, scheme_end));
  if (scheme != "http" && scheme != "https") return std::nullopt;
  url.remove_prefix(scheme_end + 3);
  const std::string authority = to_lower(url.substr(0, url.find_first_of("/?#")));
  if (authority.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-._:[]") !=
      std::string::npos) {
    return std::nullopt;
  }
  const bool tls = scheme == "https";
  return parse_endpoint(authority, tls ? 443 : 80).transform([&](Endpoint address) {
    return Origin{.tls = tls, .address = std::move(address)};
  });
}

std::string encode_base64_url(std::string_view bytes) {
  std::string text = encode_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::optional<std::string> decode_base64_url(std::string text) {
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  return decode_base64(text);
}

}  // namespace howdah::net
