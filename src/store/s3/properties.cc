#include "store/s3/properties.h"

#include <algorithm>
#include <array>

#include "net/url.h"
#include "store/s3/replies.h"

namespace howdah::s3 {
namespace {

bool is_property(std::string_view header) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"cache-control", "content-disposition", "content-encoding", "content-language",
       "content-type", "expires", "x-amz-meta-", "x-amz-server-side-encryption",
       "x-amz-storage-class", "x-amz-website-redirect-location"});
  return std::ranges::any_of(starts, [&](auto start) { return header.starts_with(start); });
}

/// As a query.
std::string tags_of(Client& client, const std::string& key) {
  Request request{.key = key};
  request.query["tagging"] = "";
  const auto reply = read_document(client.send(std::move(request)), "Tagging");
  std::string tags;
  for (const pugi::xml_node tag : reply.document_element().child("TagSet").children("Tag")) {
    net::add_parameter(tags, net::percent_encode(tag.child_value("Key")), tag.child_value("Value"));
  }
  return tags.erase(0, 1);
}

Fields fetch_properties(Client& client, const std::string& key) {
  cloud::Response response = client.send({.method = "HEAD", .key = key});
  response.finish();
  Fields properties;
  for (const auto& [name, value] : response.head().headers) {
    if (is_property(name)) properties[name] = value;
  }
  // It is given only to an identity that may read the tags.
  if (response.head().header("x-amz-tagging-count").value_or("0") != "0") {
    properties["x-amz-tagging"] = tags_of(client, key);
  }
  std::erase_if(properties, [](const auto& each) { return each.second.empty(); });
  return properties;
}

}  // namespace

Fields properties_of(Client& client, const std::string& key) {
  object::Reply<Fields> properties = Client::guarded([&] { return fetch_properties(client, key); });
  if (!properties) fail_before_write(std::move(properties).error());
  return *std::move(properties);
}

}  // namespace howdah::s3
