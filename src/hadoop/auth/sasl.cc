#include "hadoop/auth/sasl.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "hadoop/wire/framing.h"

namespace howdah::hadoop {
namespace {

constexpr std::size_t length_size = 4;
/// With its wrapping, within the 64 KiB that Java's servers announce.
constexpr std::size_t max_plain_size = std::size_t{63} << 10U;

}  // namespace

std::string_view protection_name(Protection protection) {
  switch (protection) {
    case Protection::authentication:
      return "authentication";
    case Protection::integrity:
      return "integrity";
    case Protection::privacy:
      return "privacy";
  }
  std::unreachable();
}

Protection choose_protection(std::span<const Protection> accepted, unsigned offered) {
  const auto is_offered = [&](Protection level) {
    return (offered & std::to_underlying(level)) != 0;
  };
  if (const auto both = std::ranges::find_if(accepted, is_offered); both != accepted.end()) {
    return *both;
  }
  std::vector<std::string_view> theirs;
  for (const auto level :
       {Protection::authentication, Protection::integrity, Protection::privacy}) {
    if (is_offered(level)) theirs.push_back(protection_name(level));
  }
  fail(ErrorCode::authentication,
       "the server offers the protection {}, and this client accepts {}; set "
       "hadoop.rpc.protection and dfs.data.transfer.protection as the cluster has them",
       fmt::join(theirs, ","), fmt::join(accepted | std::views::transform(protection_name), ","));
}

void SaslSeal::seal(std::string_view plain, std::string& wire) {
  for (std::size_t at = 0; at < plain.size(); at += max_plain_size) {
    const std::string frame = to_frame(mechanism_->wrap(plain.substr(at, max_plain_size)));
    append_big_endian(wire, static_cast<std::uint32_t>(frame.size()));
    wire += frame;
  }
}

net::Seal::Opened SaslSeal::open(std::span<char> wire) {
  Opened opened;
  while (wire.size() - opened.consumed >= length_size) {
    const char* const start = wire.data() + opened.consumed;
    const std::size_t length = load_big_endian<std::uint32_t>(start);
    if (length > max_frame_size_) {
      fail(ErrorCode::protocol, "the server sent a protected message of {} bytes", length);
    }
    if (wire.size() - opened.consumed - length_size < length) break;
    const std::string plain = mechanism_->unwrap(from_frame({start + length_size, length}));
    opened.consumed += length_size + length;
    opened.produced += plain.copy(wire.data() + opened.produced, length);
  }
  return opened;
}

}  // namespace howdah::hadoop
