// The requests that make objects.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "client.h"

namespace howdah::s3 {

object::Reply<std::string> put_object(Client& client, const std::string& key,
                                      std::string_view bytes, const object::WriteOptions& options);

/// If `start` is not null, the object begins with a copy of that one, made inside the server.
object::Reply<std::unique_ptr<object::Upload>> start_upload(Client& client, const std::string& key,
                                                            const object::WriteOptions& options,
                                                            const object::Object* start);

/// For a Content-MD5 header.
std::string md5_of(std::string_view bytes);

/// An ETag without its quotes, which servers give or leave out as they please.
std::string version_of(std::string_view etag);
std::string etag_of(std::string_view version);

}  // namespace howdah::s3
