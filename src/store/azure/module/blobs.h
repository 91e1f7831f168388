// Reading and writing each type of blob. These throw what the SDK does: see Session::call.
#pragma once

#include <memory>
#include <string>

#include "store/azure/module/session.h"

namespace howdah::azure {

/// As Bucket::get.
void read_blob(const Session& session, const std::string& key, const std::string& version,
               std::uint64_t offset, std::uint64_t length, const object::BodySink& sink);

/// As Bucket::put, Bucket::start_upload, Bucket::start_append and Bucket::copy.
std::string put_blob(const Session& session, const std::string& key, std::string_view bytes,
                     const object::WriteOptions& options);
std::unique_ptr<object::Upload> start_blob(const Session& session, const std::string& key,
                                           const object::WriteOptions& options);
std::unique_ptr<object::Upload> extend_blob(const Session& session, const object::Object& current,
                                            std::uint64_t length,
                                            const object::WriteOptions& options);
std::string copy_blob(const Session& session, const object::Object& from, const std::string& to,
                      const object::WriteOptions& options);

}  // namespace howdah::azure
