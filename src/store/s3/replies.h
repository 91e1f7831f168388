// Reading what an S3 server says. All of it throws cloud::Failed.
#pragma once

#include <cstdint>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "store/cloud/transport.h"

namespace howdah::s3 {

/// For an error with this name and message. `status` is 0 for one key of a batch.
object::Failure failure_of(int status, const std::string& name, const std::string& message);

struct Refusal {
  object::Failure failure;
  /// The bucket's, if the reply names it.
  std::string region;
};

/// For a response whose status is no success.
Refusal refusal_of(cloud::Response& response);

/// The reply is not what was asked for, so it does not show what became of the request.
[[noreturn]] void fail_reply(std::string_view expected);

/// For the failure of a request that precedes a write, which leaves that write in no doubt.
[[noreturn]] void fail_before_write(object::Failure failure);

/// The body of a success, which may still turn out to be an error.
pugi::xml_document read_document(cloud::Response response, std::string_view root);

std::uint64_t size_of(std::string_view digits);
/// From a listing or a header. To the second, since only the former has more digits.
std::optional<Timestamp> time_of(std::string_view text);

/// An ETag without its quotes, which servers give or leave out as they please.
std::string version_if_any(std::string_view etag);
/// For the answer to a write, which without one is no sign of success.
std::string version_of(std::string_view etag);
std::string etag_of(std::string_view version);

}  // namespace howdah::s3
