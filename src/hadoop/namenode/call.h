// What the files of NameNode's calls share.
#pragma once

#include "hadoop/namenode/namenode.h"
#include "hadoop/wire/arena.h"
#include "namenode.upb.h"

namespace howdah::hadoop {

/// Parses the reply with `parser` and gives `convert(message)`.
template <class Parser, class Convert>
auto decode(Future<std::string> reply, Parser parser, Convert convert) {
  return reply.map([parser, convert = std::move(convert)](Result<std::string> result) {
    const std::string bytes = unwrap(std::move(result));
    const Arena arena;
    return convert(arena.parse(parser, bytes));
  });
}

inline Future<void> decode_nothing(Future<std::string> reply) {
  return reply.map([](Result<std::string> result) { unwrap(std::move(result)); });
}

inline Future<bool> decode_yes_no(Future<std::string> reply) {
  return decode(std::move(reply), wire_YesNoReply_parse_ex, wire_YesNoReply_yes);
}

/// Makes a call whose only argument is a name.
inline Future<std::string> call_with_name(NameNodeChannel& channel, const Method& method,
                                          std::string_view name) {
  const Arena arena;
  auto* request = wire_NameRequest_new(arena);
  wire_NameRequest_set_name(request, to_wire(name));
  return channel.call(method, arena.serialize(wire_NameRequest_serialize, request));
}

inline void fill(wire_Mode* masked, wire_Mode* unmasked, Mode mode) {
  wire_Mode_set_bits(masked, mode.requested & ~unsigned{mode.umask});
  wire_Mode_set_bits(unmasked, mode.requested);
}

}  // namespace howdah::hadoop
