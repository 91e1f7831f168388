#include "rows/database/address.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "connection/uri.h"
#include "rows/database/enclosed.h"

namespace howdah::rows::database {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::optional<Kind> kind_of(std::string_view text) {
  const std::string scheme = parse_uri(text).scheme;
  if (scheme == "postgresql" || scheme == "postgres") return Kind::postgres;
  if (scheme == "sqlite") return Kind::sqlite;
  return scheme == "odbc" ? std::optional(Kind::odbc) : std::nullopt;
}

/// Narrower than for Hadoop's settings: "passfile", "sslkey" and "KeyFile" only name files.
/// A percent-encoded key could be any of these.
bool is_secret(std::string_view key) {
  static constexpr std::array words{"password", "passwd", "passphrase", "pwd",     "secret",
                                    "token",    "apikey", "accesskey",  "authkey", "%"};
  return std::ranges::any_of(words, [&](const char* word) { return key.contains(word); });
}

Address postgres_address(std::string_view rest) {
  if (!rest.starts_with("//")) {
    fail(ErrorCode::usage, "a PostgreSQL URL is postgresql://USER@HOST:PORT/DATABASE");
  }
  Address address{.kind = Kind::postgres, .target = fmt::format("postgresql:{}", rest)};
  rest.remove_prefix(2);
  if (const std::size_t at = rest.find_first_of("@/"); at != npos && rest[at] == '@') {
    const std::string_view login = rest.substr(0, at);
    if (login.contains(':')) address.secrets.emplace_back(login.substr(login.find(':') + 1));
    rest.remove_prefix(at + 1);
  }
  const std::size_t query = std::min(rest.find('?'), rest.size());
  // libpq would take the rest of such a password for a host, and print it.
  bool is_misread = rest.substr(0, query).contains('@');
  for (const std::string_view item : split(rest.substr(std::min(query + 1, rest.size())), '&')) {
    const std::size_t equals = item.find('=');
    is_misread = is_misread || item.substr(0, equals).contains('@');
    if (equals != npos && is_secret(to_lower(item.substr(0, equals)))) {
      address.secrets.emplace_back(item.substr(equals + 1));
    }
  }
  if (is_misread) {
    fail(ErrorCode::usage,
         "the PostgreSQL URL has a stray '@'; in a user name or password write '@' as %40 and '/' "
         "as %2F");
  }
  address.shown = fmt::format("postgresql://{}", rest.substr(0, query));
  return address;
}

Address sqlite_address(std::string_view file) {
  if (file.starts_with("///")) file.remove_prefix(2);
  if (file.empty() || file.starts_with("//")) {
    fail(ErrorCode::usage, "write sqlite:relative/file or sqlite:/absolute/file");
  }
  while (file.starts_with("./") && file.size() > 2 && file[2] != '/') file.remove_prefix(2);
  // Being absolute, it is never one of SQLite's special names, such as ":memory:".
  const std::string path = std::filesystem::absolute(file).string();
  return {.kind = Kind::sqlite, .target = path, .shown = "sqlite:" + path};
}

Address odbc_address(std::string_view text) {
  static constexpr auto telling = std::to_array<std::string_view>(
      {"dsn", "filedsn", "server", "servername", "host", "hostname", "port", "database", "dbq"});
  Address address{.kind = Kind::odbc, .target = std::string(text)};
  std::vector<std::string> shown;
  for (const Attribute& attribute : parse_attributes(text)) {
    if (is_secret(attribute.key)) address.secrets.push_back(attribute.value);
    // Oracle's DBQ may be "user/password@host".
    if (std::ranges::contains(telling, attribute.key) && !attribute.value.contains('@')) {
      shown.push_back(attribute.key + "=" + attribute.value);
    }
  }
  std::ranges::sort(shown);
  address.shown = fmt::format("odbc:{}", fmt::join(shown, ";"));
  return address;
}

std::string take_braced(std::string_view& text) {
  std::optional<std::string> value = take_enclosed(text, '}');
  text = trim(text);
  if (value && (text.empty() || text.starts_with(';'))) return *std::move(value);
  fail(ErrorCode::usage, "the ODBC string has a '{{' without its '}}'; inside braces write '}}}}'");
}

}  // namespace

bool is_database_uri(std::string_view text) { return kind_of(text).has_value(); }

Address parse_address(std::string_view text) {
  const std::string_view rest = text.substr(text.find(':') + 1);
  const std::optional<Kind> kind = kind_of(text);
  if (kind == Kind::postgres) return postgres_address(rest);
  return kind == Kind::sqlite ? sqlite_address(rest) : odbc_address(rest);
}

std::vector<Attribute> parse_attributes(std::string_view text) {
  std::vector<Attribute> attributes;
  while (!(text = trim(text)).empty()) {
    if (text.starts_with(';')) {
      text.remove_prefix(1);
      continue;
    }
    const std::size_t equals = text.find_first_of("=;");
    if (equals == npos || text[equals] != '=') {
      attributes.clear();
      break;
    }
    Attribute attribute{.key = to_lower(trim(text.substr(0, equals)))};
    text = trim(text.substr(equals + 1));
    if (text.starts_with('{')) {
      attribute.value = take_braced(text);
    } else {
      attribute.value = text.substr(0, text.find(';'));
      text.remove_prefix(attribute.value.size());
    }
    attributes.push_back(std::move(attribute));
  }
  if (attributes.empty()) {
    fail(ErrorCode::usage,
         "an ODBC string is KEY=VALUE;..., as in odbc:DSN=shop; put a value with ';' in braces");
  }
  return attributes;
}

}  // namespace howdah::rows::database
