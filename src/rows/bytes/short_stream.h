#pragma once

#include <isa-l/igzip_lib.h>

#include <cstdint>
#include <string_view>

#include "rows/bytes/binary_input.h"
#include "rows/bytes/buffer.h"

namespace howdah::rows {

/// Appends a few `bytes`, such as one row, as a whole stream with ISA-L's `wrapper`; false if they
/// are too many. It uses deflate's fixed codes: making others would take longer than all the rest,
/// and listing them about as much room as they save.
inline bool append_short_stream(std::string_view bytes, std::uint16_t wrapper, Buffer& out) {
  constexpr std::uint32_t max_size = 256;
  constexpr std::uint32_t room = 2 * max_size;
  if (bytes.empty() || bytes.size() > max_size) return false;
  isal_zstream stream;
  isal_deflate_stateless_init(&stream);
  isal_deflate_set_hufftables(&stream, nullptr, IGZIP_HUFFTABLE_STATIC);
  stream.gzip_flag = wrapper;
  stream.hist_bits = 0;
  stream.end_of_stream = 1;
  stream.next_in = c_bytes(bytes);
  stream.avail_in = static_cast<std::uint32_t>(bytes.size());
  stream.next_out = c_bytes({out.room(room), room});
  stream.avail_out = room;
  if (isal_deflate_stateless(&stream) != COMP_OK) return false;
  out.grow(room - stream.avail_out);
  return true;
}

}  // namespace howdah::rows
