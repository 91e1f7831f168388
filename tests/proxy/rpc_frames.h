#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Just enough of Hadoop RPC to tell which reply answers which method. It shares no code with the
/// client under test.
namespace fault_proxy {

/// What a client sends before its first frame: "hrpc", a version, a service class and a protocol.
inline constexpr std::size_t preamble_size = 7;

/// The size of the frame that `bytes` starts with, length included; 0 until all of it is there.
std::size_t whole_frame_size(std::string_view bytes);

struct Call {
  std::uint64_t id;
  std::string method;
};

/// Nothing for frames that are not calls: pings, authentication and the connection's context.
std::optional<Call> parse_call(std::string_view frame);

struct Reply {
  std::uint64_t id;
  /// The call neither threw nor returned `false`.
  bool acted;
};

Reply parse_reply(std::string_view frame);

}  // namespace fault_proxy
