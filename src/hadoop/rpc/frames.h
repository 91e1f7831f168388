// The envelope of Hadoop RPC:
//
//   frame     u32 length | messages, each behind a varint length
//     call      CallHeader | MethodHeader | request
//     greeting  CallHeader (id -3) | Greeting
//     SASL      CallHeader (id -33) | Sasl
//     reply     ReplyHeader | response, on success
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/error.h"
#include "hadoop/rpc/seen_state.h"
#include "net/stream.h"

namespace howdah::hadoop {

inline constexpr std::size_t frame_length_size = 4;

struct CallHeader {
  std::string_view client_id;
  std::int32_t call_id = 0;
  int retries = -1;
  StateIds state;
};

/// Appends a frame's content, without its length.
void append_call(std::string& out, const CallHeader& header,
                 std::initializer_list<std::string_view> messages);
/// Appends a whole frame.
void append_frame(std::string& out, const CallHeader& header,
                  std::initializer_list<std::string_view> messages);

/// The size of the frame that `stream` is receiving, with its length; just the length's size until
/// that has come.
std::size_t next_frame_size(const net::Stream& stream, std::size_t limit);

struct RpcReply {
  /// Negative if the reply is about the connection and not about a call.
  std::int32_t call_id = 0;
  Result<std::string> body;
  /// The server closes the connection after this reply.
  bool fatal = false;
  StateIds state;
};

/// Takes a frame's content.
RpcReply parse_reply(std::string_view content);

}  // namespace howdah::hadoop
