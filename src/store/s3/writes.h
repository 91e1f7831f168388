// The requests that make objects. They throw cloud::Failed.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "store/s3/client.h"

namespace howdah::s3 {

inline constexpr std::string_view xml_namespace = "http://s3.amazonaws.com/doc/2006-03-01/";

/// Gives the new version. `properties` are headers, over which the settings win.
std::string put_object(Client& client, const std::string& key, std::string_view bytes,
                       const object::WriteOptions& options, Fields properties = {});

/// If `start` is not null, the object begins with a copy of that one, made inside the server.
std::unique_ptr<object::Upload> start_upload(Client& client, const std::string& key,
                                             const object::WriteOptions& options,
                                             const object::Object* start, Fields properties = {});

/// Gives `request` a body, and the checksum that the server is to verify: an MD5 or a CRC32C.
void set_body(Request& request, std::string_view bytes, bool md5);

/// `text` as the content of an XML element.
std::string xml_text(std::string_view text);

}  // namespace howdah::s3
