// The start of a SequenceFile, and the encodings that Hadoop's Writables share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rows/bytes/binary_input.h"
#include "rows/bytes/codec.h"

namespace howdah::rows::sequence {

inline constexpr std::string_view format_name = "SequenceFile";
inline constexpr std::string_view text_class = "org.apache.hadoop.io.Text";
inline constexpr std::string_view null_class = "org.apache.hadoop.io.NullWritable";
inline constexpr std::string_view bytes_class = "org.apache.hadoop.io.BytesWritable";

/// What stands in place of a record's length, before the file's marker.
inline constexpr std::string_view sync_escape = "\xff\xff\xff\xff";
inline constexpr std::size_t marker_size = 16;

struct Header {
  std::string key_class;
  std::string value_class;
  /// Null if nothing is compressed.
  const Codec* codec = nullptr;
  /// Whether the codec is applied to blocks of records, and not to each value.
  bool has_blocks = false;
  /// The escape and the marker.
  std::string sync;
  /// Where the records start, in a header that was read.
  std::uint64_t size = 0;
};

/// Throws `corrupt`, or `unsupported` for another version than 6 or an unknown codec.
Header read_header(BinaryInput& input);
void append_header(const Header& header, Buffer& out);

/// Takes a length in Hadoop's variable-size form; nothing if it is negative or cut short.
std::optional<std::uint64_t> take_length(std::string_view& bytes);
/// Throws `corrupt` for a length past `limit`.
std::size_t read_length(BinaryInput& input, std::size_t limit);
void append_length(std::uint64_t length, Buffer& out);
/// As a Text: its length, and its bytes.
void append_text(std::string_view text, Buffer& out);

}  // namespace howdah::rows::sequence
