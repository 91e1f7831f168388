#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "net/endpoint.h"

namespace howdah::net {

/// `text` with all but letters, digits, "-._~" and the characters in `kept` as %XX.
std::string percent_encode(std::string_view text, std::string_view kept = {});

/// `text` with each %XX as its byte. Any other '%' stays, and so does '+'.
std::string percent_decode(std::string_view text);

/// Adds "&name=value", encoded, to a URL that has a query, or to a form.
void add_parameter(std::string& url, std::string_view name, std::string_view value);

/// The server that a URL names.
struct Origin {
  bool tls = false;
  /// Its host is in lower case.
  Endpoint address;

  /// Such as "https://host:443". Equal origins have equal texts.
  [[nodiscard]] std::string text() const;
  /// Whether others on the network cannot read what is sent to it: it has TLS, or is this machine.
  [[nodiscard]] bool is_private() const;
};

/// None unless `url` is http or https with a plain host: one with a user name has none.
std::optional<Origin> origin_of(std::string_view url);

/// Base64 in the URL alphabet, without padding.
std::string encode_base64_url(std::string_view bytes);
/// Takes either alphabet. Nothing if `text` is not base64.
std::optional<std::string> decode_base64_url(std::string text);

}  // namespace howdah::net
